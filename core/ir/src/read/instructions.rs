//! Reading instructions. Their operands collect in the parser; whether their types fit is the verifier's business.

use super::lexer::Kind;
use super::parser::{Parse, Parser, fail, fail_with_help};
use crate::module::Definition;
use crate::{
    Access, Align, AtomicOp, Attributes, BinaryOp, CallSite, CallSiteData, CastOp, ConstData, Flags, FloatOp,
    FloatPredicate, Int, IntPredicate, Op, Ordering, Type, TypeData, Value, closest_name,
};

/// Stands in an operation until the details after its keyword have been read.
const SOME_ACCESS: Access = Access { align: Align::ONE, ordering: None, scope: None };
const SOME_SITE: CallSite = CallSite(0);

/// The operations that are not in one of the keyword enums, with stand-ins for their details.
const OTHER_OPS: &[Op] = &[
    Op::Call(SOME_SITE),
    Op::Br,
    Op::Alloca { allocated: Type::VOID, align: Align::ONE },
    Op::Phi,
    Op::Ret,
    Op::Select,
    Op::Switch,
    Op::Unreachable,
    Op::Invoke(SOME_SITE),
    Op::ExtractValue,
    Op::InsertValue,
    Op::ExtractElement,
    Op::InsertElement,
    Op::ShuffleVector,
    Op::FCmp(FloatPredicate::False),
    Op::FNeg,
    Op::Freeze,
    Op::LandingPad,
    Op::Resume,
    Op::AtomicRmw(AtomicOp::Xchg, SOME_ACCESS),
    Op::CmpXchg(SOME_ACCESS, Ordering::SeqCst),
    Op::Fence(SOME_ACCESS),
    Op::VaArg,
    Op::CallBr(SOME_SITE),
    Op::IndirectBr,
    Op::CatchSwitch { unwinds_to_caller: true },
    Op::CatchPad,
    Op::CleanupPad,
    Op::CatchRet,
    Op::CleanupRet,
];

fn op_named(word: &str) -> Option<Op> {
    match word {
        "load" => Some(Op::Load(SOME_ACCESS)),
        "store" => Some(Op::Store(SOME_ACCESS)),
        "getelementptr" => Some(Op::Gep(Type::VOID)),
        "icmp" => Some(Op::ICmp(IntPredicate::Eq)),
        _ => (BinaryOp::from_keyword(word).map(Op::Binary))
            .or_else(|| CastOp::from_keyword(word).map(Op::Cast))
            .or_else(|| FloatOp::from_keyword(word).map(Op::Float))
            .or_else(|| OTHER_OPS.iter().copied().find(|op| op.keyword() == word)),
    }
}

/// The operation of a constant expression that begins with this word.
pub(super) fn pure_op(word: &str) -> Option<Op> {
    op_named(word).filter(|&op| op.is_pure() && op != Op::ExtractValue && op != Op::InsertValue)
}

impl Parser<'_> {
    /// `None` for a call that is only debug information.
    pub fn instruction(&mut self) -> Parse<Option<Definition>> {
        let start = self.token.start;
        let tail = self.eat_any(&["tail", "musttail", "notail"]).and_then(Flags::from_keyword).unwrap_or_default();
        if !tail.is_empty() && !self.at("call") {
            return self.expected("`call`");
        }
        let Some(op) = self.eat_keyword(op_named) else { return self.unknown_instruction() };
        let atomic = matches!(op, Op::Load(_) | Op::Store(_)) && self.eat("atomic");
        let mut flags = tail | self.flags(op);
        let op = self.predicate(op)?;
        let (op, ty) = match op {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                return Ok(self.call(op)?.map(|(op, ty)| Definition::new(op, ty, flags)));
            }
            Op::Load(_) | Op::Store(_) => self.load_or_store(op, atomic)?,
            Op::Alloca { .. } => self.alloca()?,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => self.atomic(op)?,
            Op::Phi => (op, self.phi()?),
            Op::LandingPad => (op, self.landing_pad(&mut flags)?),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchRet | Op::CleanupRet => {
                self.funclet(op)?
            }
            _ if op.is_terminator() => (self.terminator(op)?, Type::VOID),
            _ => self.computation(op, start)?,
        };
        Ok(Some(Definition::new(op, ty, flags)))
    }

    #[cold]
    fn unknown_instruction<T>(&self) -> Parse<T> {
        if self.token.kind != Kind::Word {
            return self.expected("an instruction");
        }
        let words = (OTHER_OPS.iter().map(|op| op.keyword()))
            .chain(["load", "store", "getelementptr", "icmp"])
            .chain(BinaryOp::ALL.iter().map(|op| op.keyword()))
            .chain(FloatOp::ALL.iter().map(|op| op.keyword()))
            .chain(CastOp::ALL.iter().map(|op| op.keyword()));
        let help = closest_name(self.token.text, words).map(|word| format!("did you mean `{word}`?"));
        fail_with_help(self.token.span(), format!("there is no instruction `{}`", self.token.text), help)
    }

    pub fn flags(&mut self, op: Op) -> Flags {
        let allowed = op.allowed_flags() - Flags::TAIL_KINDS - Flags::CLEANUP;
        let mut flags = Flags::empty();
        let recognize = |word: &str| Flags::from_keyword(word).filter(|&flag| allowed.contains(flag));
        while let Some(flag) = self.eat_keyword(recognize) {
            flags |= flag;
        }
        flags
    }

    /// Fills in the word that follows `icmp`, `fcmp` or `atomicrmw`.
    pub fn predicate(&mut self, op: Op) -> Parse<Op> {
        Ok(match op {
            Op::ICmp(_) => Op::ICmp(self.expect_keyword("a predicate such as `slt`", IntPredicate::from_keyword)?),
            Op::FCmp(_) => Op::FCmp(self.expect_keyword("a predicate such as `olt`", FloatPredicate::from_keyword)?),
            Op::AtomicRmw(_, access) => {
                Op::AtomicRmw(self.expect_keyword("an operation such as `add`", AtomicOp::from_keyword)?, access)
            }
            _ => op,
        })
    }

    /// Reads an operand with its type, and returns the type.
    fn operand(&mut self) -> Parse<Type> {
        let ty = self.value_type()?;
        self.operand_of(ty).map(|()| ty)
    }

    fn operand_of(&mut self, ty: Type) -> Parse<()> {
        self.value(ty).map(|value| self.operands.push(value))
    }

    fn operand_list(&mut self, open: &str, close: &str) -> Parse<()> {
        self.expect(open)?;
        self.list(close, |parser| parser.operand().map(drop))
    }

    fn next_operand(&mut self) -> Parse<Type> {
        self.expect(",").and_then(|()| self.operand())
    }

    /// Consumes a comma, and says whether something other than an attachment follows it.
    fn more(&mut self) -> bool {
        self.eat(",") && self.token.kind != Kind::MetadataName
    }

    fn computation(&mut self, mut op: Op, start: usize) -> Parse<(Op, Type)> {
        if let Op::Gep(source) = &mut op {
            *source = self.any_type()?;
            self.expect(",")?;
        }
        let first = self.operand()?;
        match op {
            Op::Cast(_) => return self.expect("to").and_then(|()| Ok((op, self.value_type()?))),
            Op::VaArg => return self.expect(",").and_then(|()| Ok((op, self.value_type()?))),
            Op::Binary(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.expect(",")?;
                self.operand_of(first)?;
            }
            Op::ExtractValue | Op::InsertValue => {
                if op == Op::InsertValue {
                    self.next_operand()?;
                }
                while self.more() {
                    let index = ConstData::Int(Int::new(32, self.number::<i32>()? as u64));
                    self.operands.push(self.module.intern_constant(Type::I32, index));
                }
            }
            _ => {
                while self.more() {
                    self.operand()?;
                }
            }
        }
        let operands = std::mem::take(&mut self.operands);
        let ty = self.result_type(op, &operands, start);
        self.operands = operands;
        Ok((op, ty?))
    }

    /// The type that an operation gives, where the text does not spell it.
    pub fn result_type(&mut self, op: Op, operands: &[Value], start: usize) -> Parse<Type> {
        let module = &mut self.module;
        let first = module.type_of(operands[0]);
        let last = module.type_of(operands[operands.len() - 1]);
        Ok(match op {
            Op::ICmp(_) | Op::FCmp(_) => module.types.shaped_like(first, Type::I1),
            Op::Select => last,
            Op::ExtractElement => module.types.scalar(first),
            Op::ShuffleVector => module.types.shaped_like(last, module.types.scalar(first)),
            Op::Gep(_) => {
                let shape = operands
                    .iter()
                    .map(|&operand| module.type_of(operand))
                    .find(|&ty| module.types.lanes(ty).is_some());
                module.types.shaped_like(shape.unwrap_or(first), module.types.scalar(first))
            }
            Op::ExtractValue => match crate::verify::indexed_member(module, first, &operands[1..]) {
                Some(member) => member,
                None => {
                    let message = format!("`{}` has no member at these indices", module.show_type(first));
                    return fail(self.since(start), message);
                }
            },
            _ => first,
        })
    }

    fn phi(&mut self) -> Parse<Type> {
        let ty = self.value_type()?;
        let mut more = self.at("[");
        while more {
            self.expect("[")?;
            self.operand_of(ty)?;
            self.expect(",")?;
            self.operand_of(Type::LABEL)?;
            self.expect("]")?;
            more = self.more();
        }
        Ok(ty)
    }

    fn alloca(&mut self) -> Parse<(Op, Type)> {
        let allocated = self.value_type()?;
        let (mut align, mut pointer) = (None, Type::PTR);
        while self.more() {
            if self.eat("align") {
                align = Some(self.alignment()?);
            } else if self.at("addrspace") {
                pointer = self.pointer_type()?;
            } else {
                self.operand()?;
            }
        }
        let align = align.map_or_else(|| self.default_alignment(allocated, true), Ok)?;
        Ok((Op::Alloca { allocated, align }, pointer))
    }

    /// The alignment that LLVM assumes where none is written.
    fn default_alignment(&mut self, ty: Type, preferred: bool) -> Parse<Align> {
        self.check_types()?;
        let types = &self.module.types;
        let is_aggregate = types.member_count(ty).is_some() && types.lanes(ty).is_none();
        let eight = (preferred && (ty == Type::I64 || (is_aggregate && types.fields(ty).is_some()))).then_some(8);
        Ok(types.align(ty).max(eight.and_then(Align::new).unwrap_or(Align::ONE)))
    }

    fn ordering(&mut self) -> Parse<Ordering> {
        self.expect_keyword("an ordering such as `seq_cst`", Ordering::from_keyword)
    }

    /// The scope and the ordering of an atomic access.
    fn atomic_access(&mut self) -> Parse<Access> {
        let mut scope = None;
        if self.eat("syncscope") {
            self.expect("(")?;
            scope = Some(self.string()?);
            self.expect(")")?;
        }
        Ok(Access { scope, ordering: Some(self.ordering()?), ..SOME_ACCESS })
    }

    /// `, align 4` at the end of a line, which is how most instructions end.
    #[inline]
    fn usual_alignment(&mut self) -> Option<Align> {
        let (digit, b'\n') =
            self.rest().strip_prefix(b", align ")?.first_chunk().map(|&[digit, next]| (digit, next))?
        else {
            return None;
        };
        let align = Align::new(char::from(digit).to_digit(10)?.into())?;
        self.skip(", align 4".len());
        Some(align)
    }

    fn optional_alignment(&mut self) -> Parse<Option<Align>> {
        if let Some(align) = self.usual_alignment() {
            return Ok(Some(align));
        }
        if self.more() { self.expect("align").and_then(|()| self.alignment().map(Some)) } else { Ok(None) }
    }

    fn load_or_store(&mut self, op: Op, atomic: bool) -> Parse<(Op, Type)> {
        let is_load = matches!(op, Op::Load(_));
        let ty = if is_load { self.value_type()? } else { self.operand()? };
        self.next_operand()?;
        let mut access = if atomic { self.atomic_access()? } else { SOME_ACCESS };
        access.align = match self.optional_alignment()? {
            Some(align) => align,
            None if atomic => return self.expected("the `, align N` that an atomic access needs"),
            None => self.default_alignment(ty, false)?,
        };
        Ok(if is_load { (Op::Load(access), ty) } else { (Op::Store(access), Type::VOID) })
    }

    fn atomic(&mut self, op: Op) -> Parse<(Op, Type)> {
        if let Op::Fence(_) = op {
            return Ok((Op::Fence(self.atomic_access()?), Type::VOID));
        }
        self.operand()?;
        let ty = self.next_operand()?;
        let natural = self.module.types.bit_size(ty).and_then(|bits| Align::new(bits / 8)).unwrap_or(Align::ONE);
        if let Op::AtomicRmw(operation, _) = op {
            let access = self.atomic_access()?;
            let align = self.optional_alignment()?.unwrap_or(natural);
            return Ok((Op::AtomicRmw(operation, Access { align, ..access }), ty));
        }
        self.next_operand()?;
        let (access, failure) = (self.atomic_access()?, self.ordering()?);
        let align = self.optional_alignment()?.unwrap_or(natural);
        let pair = self.module.types.intern(TypeData::Struct { fields: [ty, Type::I1].into(), packed: false });
        Ok((Op::CmpXchg(Access { align, ..access }, failure), pair))
    }

    fn terminator(&mut self, op: Op) -> Parse<Op> {
        match op {
            Op::Unreachable => {}
            Op::Ret if self.at("void") && !matches!(self.peek().text, "(" | "*") => drop(self.advance()),
            Op::Br => {
                if self.operand()? != Type::LABEL {
                    self.next_operand()?;
                    return self.next_operand().map(|_| Op::CondBr);
                }
            }
            Op::Switch => {
                self.operand()?;
                self.next_operand()?;
                self.expect("[")?;
                while !self.eat("]") {
                    self.operand()?;
                    self.next_operand()?;
                }
            }
            Op::IndirectBr => {
                self.operand()?;
                self.expect(",")?;
                self.operand_list("[", "]")?;
            }
            _ => drop(self.operand()?),
        }
        Ok(op)
    }

    fn call(&mut self, op: Op) -> Parse<Option<(Op, Type)>> {
        let (convention, result_attributes) = (self.convention()?, self.value_attributes()?);
        let (pointer, written) = (self.pointer_type()?, self.any_type()?);
        if self.token.text.starts_with("@llvm.dbg.") {
            self.advance();
            self.debug_arguments()?;
            return self.function_attributes().map(|_| None);
        }
        let callee = if self.at("asm") { self.assembly()? } else { self.value(pointer)? };
        self.operands.push(callee);
        let (types, mut attributes) = self.arguments()?;
        (attributes.result, attributes.function) = (result_attributes, self.function_attributes()?);
        let (signature, result) = match self.module.types.signature(written) {
            Some((result, ..)) => (written, result),
            None => {
                let data = TypeData::Function { result: written, params: types.into(), variadic: false };
                (self.module.types.intern(data), written)
            }
        };
        let bundles = self.bundles()?;
        let site = self.module.call_sites.intern(CallSiteData { signature, convention, attributes, bundles });
        if let Op::Call(_) = op {
            return Ok(Some((Op::Call(site), result)));
        }
        self.expect("to")?;
        self.operand()?;
        let op = match op {
            Op::Invoke(_) => self.expect("unwind").and_then(|()| self.operand()).map(|_| Op::Invoke(site))?,
            _ => self.operand_list("[", "]").map(|()| Op::CallBr(site))?,
        };
        Ok(Some((op, result)))
    }

    fn arguments(&mut self) -> Parse<(Vec<Type>, Attributes)> {
        let (mut types, mut attributes) = (Vec::new(), Attributes::default());
        self.expect("(")?;
        self.list(")", |parser| {
            if parser.ellipsis(&mut false)? {
                return Ok(());
            }
            let ty = parser.value_type()?;
            types.push(ty);
            attributes.params.push(parser.value_attributes()?);
            parser.operand_of(ty)
        })?;
        Ok((types, attributes))
    }

    fn bundles(&mut self) -> Parse<Vec<(crate::Symbol, u32)>> {
        let mut bundles = Vec::new();
        if self.eat("[") {
            self.list("]", |parser| {
                let (tag, before) = (parser.string()?, parser.operands.len());
                parser.operand_list("(", ")")?;
                bundles.push((tag, (parser.operands.len() - before) as u32));
                Ok(())
            })?;
        }
        Ok(bundles)
    }

    fn landing_pad(&mut self, flags: &mut Flags) -> Parse<Type> {
        let ty = self.value_type()?;
        flags.set(Flags::CLEANUP, self.eat("cleanup"));
        while let Some(keyword) = self.eat_any(&["catch", "filter"]) {
            let start = self.token.start;
            let clause = self.typed_constant()?;
            if matches!(self.module.types[self.module.type_of(clause)], TypeData::Array { .. }) != (keyword == "filter")
            {
                return fail(self.since(start), "a filter is an array, and a catch is not");
            }
            self.operands.push(clause);
        }
        Ok(ty)
    }

    fn funclet(&mut self, op: Op) -> Parse<(Op, Type)> {
        self.expect(if op.is_pad() { "within" } else { "from" })?;
        self.operand_of(Type::TOKEN)?;
        if op.is_pad() {
            self.operand_list("[", "]")?;
        }
        Ok(match op {
            Op::CatchSwitch { .. } => (Op::CatchSwitch { unwinds_to_caller: self.unwinds_to_caller()? }, Type::TOKEN),
            Op::CleanupRet => self.unwinds_to_caller().map(|_| (op, Type::VOID))?,
            Op::CatchRet => self.expect("to").and_then(|()| self.operand()).map(|_| (op, Type::VOID))?,
            _ => (op, Type::TOKEN),
        })
    }

    fn unwinds_to_caller(&mut self) -> Parse<bool> {
        self.expect("unwind")?;
        if self.eat("to") { self.expect("caller").map(|()| true) } else { self.operand().map(|_| false) }
    }
}
