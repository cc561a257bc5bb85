//! Questions about values: their types, names and uses, and what constants hold.

use crate::{Const, ConstData, ConstExpr, Flags, Global, Inst, Int, Module, Name, Op, Type, TypeData, Use, Value};

impl Module {
    #[inline]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        match value.into() {
            Value::Inst(inst) => self.insts[inst].definition.ty,
            Value::Arg(arg) => self.args[arg].ty,
            Value::Block(_) => Type::LABEL,
            Value::Global(global) => self.global(global).pointer,
            Value::Const(constant) => self.constants[constant].0,
        }
    }

    /// The width of a value of scalar integer type.
    #[inline]
    pub fn width_of(&self, value: impl Into<Value>) -> Option<u32> {
        self.types.int_width(self.type_of(value))
    }

    /// `None` for constants, and for instructions without a result.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> Option<Name> {
        match value.into() {
            Value::Inst(inst) => self.insts[inst].name,
            Value::Arg(arg) => Some(self.args[arg].name),
            Value::Block(block) => Some(self.blocks[block]),
            Value::Global(global) => Some(self.globals[global].name),
            Value::Const(_) => None,
        }
    }

    /// The name without sigil or quotes; empty for an unnamed value.
    #[inline]
    pub fn name_text(&self, value: impl Into<Value>) -> &str {
        match self.name(value) {
            Some(Name::Text(symbol)) => self.text(symbol),
            _ => "",
        }
    }

    /// A name for something derived from `value`: its own with a suffix, or none if it has none.
    pub fn derived_name(&self, value: impl Into<Value>, suffix: &str) -> String {
        match self.name_text(value) {
            "" => String::new(),
            stem => format!("{stem}.{suffix}"),
        }
    }

    /// The global with this name, which may have its `@` and quotes.
    pub fn find_global(&self, name: &str) -> Option<Global> {
        let numbered = |number| self.globals().iter().copied().find(|&global| self.name(global) == Some(number));
        match self.parse_name(name.strip_prefix('@').unwrap_or(name))? {
            Name::Text(symbol) => self.global_scope.owners.get(&symbol)?.as_global(),
            number => numbered(number),
        }
    }

    /// The argument, block or instruction with this name, which may have its `%` and quotes.
    pub fn find_local(&self, function: Global, name: &str) -> Option<Value> {
        match self.parse_name(name.strip_prefix('%').unwrap_or(name))? {
            Name::Text(symbol) => {
                let is_here = |&value: &Value| self.is_live(value) && self.function_of(value) == Some(function);
                self.local_scopes[function].owners.get(&symbol).copied().filter(is_here)
            }
            number => self.locals(function).find(|&value| self.name(value) == Some(number)),
        }
    }

    fn parse_name(&self, name: &str) -> Option<Name> {
        if let Ok(number) = name.parse() {
            return Some(Name::Number(number));
        }
        match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
            Some(quoted) => self.symbols.find(&crate::symbols::unescape(quoted)).map(Name::Text),
            None => self.symbols.find(name.as_bytes()).map(Name::Text),
        }
    }

    /// A function's arguments, blocks and instructions, in the order of its text.
    pub fn locals(&self, function: Global) -> impl Iterator<Item = Value> {
        let body = |block| std::iter::once(Value::Block(block)).chain(self.insts(block).map(Value::Inst));
        self.args(function).iter().map(|&arg| Value::Arg(arg)).chain(self.blocks(function).flat_map(body))
    }

    /// The function that a value belongs to; `None` for constants, globals and what has been erased.
    #[inline]
    pub fn function_of(&self, value: impl Into<Value>) -> Option<Global> {
        match value.into() {
            Value::Inst(inst) => self.block_order.parent(self.inst_order.parent(inst)?),
            Value::Arg(arg) => Some(self.args[arg].function),
            Value::Block(block) => self.block_order.parent(block),
            Value::Global(_) | Value::Const(_) => None,
        }
    }

    /// Whether a value is part of the module now, and so has not been erased or undone.
    #[inline]
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        match value.into() {
            Value::Const(_) => true,
            Value::Arg(arg) => self.args(self.args[arg].function).contains(&arg),
            Value::Global(global) => match self.globals[global].name {
                Name::Text(symbol) => self.global_scope.owners.get(&symbol) == Some(&global.into()),
                Name::Number(_) => self.global_order.contains(&global),
            },
            local => self.function_of(local).is_some(),
        }
    }

    /// The uses of an instruction, argument or block, oldest first. Those of constants and globals are not kept.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        self.operands.uses(value.into())
    }

    /// The instruction of each use.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + Clone {
        self.operands.users(value.into())
    }

    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.operands.is_used(value.into())
    }

    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.users(value).take(2).count() == 1
    }

    #[inline]
    pub fn constant(&self, constant: Const) -> &ConstData {
        &self.constants[constant].1
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&ConstData> {
        value.as_const().map(|constant| self.constant(constant))
    }

    /// The value of a scalar integer constant.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<&Int> {
        if let ConstData::Int(int) = self.as_constant(value)? { Some(int) } else { None }
    }

    /// The bits of a scalar integer or float constant.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<&Int> {
        match self.as_constant(value)? {
            ConstData::Int(bits) | ConstData::Float(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(ConstData::Undef | ConstData::Poison))
    }

    /// The operation behind an instruction or a constant expression.
    #[inline]
    pub fn as_operation(&self, value: Value) -> Option<(Op, Flags, &[Value])> {
        match value {
            Value::Inst(inst) => {
                let definition = &self.insts[inst].definition;
                Some((definition.op, definition.flags, self.operands(inst)))
            }
            Value::Const(constant) => self.as_expression(constant).map(|it| (it.op, it.flags, &it.operands[..])),
            _ => None,
        }
    }

    /// It is kept apart so that the common case is small enough to be inlined.
    #[inline(never)]
    fn as_expression(&self, constant: Const) -> Option<&ConstExpr> {
        if let ConstData::Expr(expression) = self.constant(constant) { Some(expression) } else { None }
    }

    /// The offset that a `getelementptr` adds: constant bytes, plus each other index times its stride.
    /// `None` if the indices are invalid, or are vectors, or a size is not known.
    #[inline]
    pub fn gep_offset(&self, source: Type, indices: &[Value]) -> Option<(i64, Vec<(Value, u64)>)> {
        // This is nearly every one in lifted code.
        if let (Type::I8, &[index]) = (source, indices)
            && let Some(bytes) = self.as_int(index).and_then(Int::to_i64)
            && self.layout().index_bits(0) <= 64
        {
            return Some((bytes, Vec::new()));
        }
        self.sum_of_indices(source, indices)
    }

    fn sum_of_indices(&self, source: Type, indices: &[Value]) -> Option<(i64, Vec<(Value, u64)>)> {
        let (mut constant, mut scaled, mut ty) = (0i64, Vec::new(), source);
        if self.types.is_scalable(source) || self.layout().index_bits(0) > 64 {
            return None;
        }
        for (level, &index) in indices.iter().enumerate() {
            self.width_of(index)?;
            let known = self.as_int(index).map(|int| int.resize_signed(64).low_u64());
            if level > 0 && self.types.fields(ty).is_some() {
                constant = constant.wrapping_add(self.types.member_offset(ty, known?)? as i64);
                ty = self.types.member(ty, known?)?;
                continue;
            }
            let stride = if level > 0 { self.types.element_stride(ty) } else { self.types.alloc_size(ty) };
            if level > 0 {
                ty = self.types.member(ty, 0)?;
            }
            match known {
                Some(count) => constant = constant.wrapping_add(count.wrapping_mul(stride) as i64),
                None => scaled.push((index, stride)),
            }
        }
        Some((constant, scaled))
    }

    pub(crate) fn intern_constant(&mut self, ty: Type, data: ConstData) -> Value {
        let data = match (data, &self.types[ty]) {
            (ConstData::Zero, &TypeData::Int(width)) => ConstData::Int(Int::zero(width)),
            (ConstData::Zero, &TypeData::Float(kind)) => ConstData::Float(Int::zero(kind.bits())),
            (data, _) => data,
        };
        self.constants.intern((ty, data)).into()
    }
}
