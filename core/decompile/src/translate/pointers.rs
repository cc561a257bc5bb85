//! Addresses, and the objects that loads and stores access.
//!
//! A chain of offsets is gathered into a base, some scaled indices and a constant. That is then written in the first unit
//! that divides them all: what the base points to, what is accessed, or bytes.

use liftlab_ir::Flags;

use super::Translator;
use crate::graph::{Kind, NodeId, signed};
use crate::syntax::{CType, Expr, Form, Operator, numbers};

/// How an address is used.
#[derive(Clone, Copy)]
struct Use<'t> {
    is_trusted: bool,
    /// The object that is accessed there, if one is.
    object: Option<&'t CType>,
}

struct Sum {
    base: NodeId,
    /// Each index with its stride, the outermost first.
    terms: Vec<(NodeId, u64)>,
    bytes: i128,
    /// Whether the sum is surely no more than the size of an object.
    is_bounded: bool,
}

/// Two pointers with one type. A null pointer can be compared for equality with any.
pub(super) fn alike(a: Expr, b: Expr, is_equality: bool) -> (Expr, Expr) {
    if a.ty.bare() == b.ty.bare() && a.form != Form::Null && b.form != Form::Null
        || (is_equality && b.form == Form::Null)
    {
        return (a, b);
    }
    let typed = if a.form == Form::Null { &b } else { &a };
    let target = match typed.ty.pointee() {
        Some(CType::Array(..) | CType::Function(_)) | None => CType::Void,
        Some(target) => target.clone(),
    };
    let convert =
        |x: Expr| if x.form == Form::Null { x.cast(target.clone().pointer()) } else { x.pointing_to(&target) };
    (convert(a), convert(b))
}

impl Translator<'_, '_> {
    pub(super) fn object_address(&mut self, node: NodeId) -> Expr {
        let Kind::Global(global) = self.graph[node].kind else { return self.target(node).address() };
        // C may give each mention of a string its own copy.
        let is_never_compared =
            self.global_uses.get(&node).is_some_and(|&(count, are_arguments)| count == 1 || are_arguments);
        match self.unit.as_string(global) {
            Some(string) if is_never_compared => string,
            _ => self.unit.address_of(global),
        }
    }

    /// The object of a load or a store.
    pub(super) fn accessed(&mut self, access: NodeId) -> Expr {
        let graph = self.graph;
        if let Some(local) = graph.plain_local(access) {
            return self.target(local);
        }
        let operands = &graph[access].operands;
        let sort = graph[operands.get(1).copied().unwrap_or(access)].sort;
        let cell = CType::of(sort, self.typing.is_cell_signed(graph, access));
        let is_aligned =
            matches!(graph[access].kind, Kind::Load { is_aligned: true } | Kind::Store { is_aligned: true });
        let wanted = if is_aligned { cell } else { cell.unaligned() };
        let object = self.object_at(operands[0], &wanted, true);
        if !graph[access].flags.contains(Flags::VOLATILE) {
            return object;
        }
        let ty = if is_aligned { object.ty.clone() } else { object.ty.bare().clone().unaligned() };
        object.address().pointing_to(&CType::Volatile(ty.into())).dereferenced()
    }

    /// An object that is like the wanted one, though its sign may be another.
    pub(super) fn object_at(&mut self, address: NodeId, wanted: &CType, is_trusted: bool) -> Expr {
        let how = Use { is_trusted: is_trusted && self.may_trust, object: Some(wanted) };
        let pointer =
            if self.graph[address].is_inlined { self.address(address, how) } else { self.value(address, is_trusted) };
        let whole = pointer.clone().dereferenced();
        self.part_of(whole, 0, wanted).unwrap_or_else(|| pointer.pointing_to(wanted).dereferenced())
    }

    pub(super) fn computed_address(&mut self, node: NodeId, is_trusted: bool) -> Expr {
        self.address(node, Use { is_trusted, object: None })
    }

    /// The element or field of an object that is at an offset and is like the wanted one.
    fn part_of(&self, mut object: Expr, mut offset: u64, wanted: &CType) -> Option<Expr> {
        let dialect = &self.unit.dialect;
        let types = &self.unit.module.types;
        while offset != 0 || !object.ty.is_like(wanted) {
            object = match object.ty.clone() {
                CType::Array(element, length) => {
                    let size = dialect.size(&element);
                    let index = offset.checked_div(size).filter(|&index| index < length)?;
                    offset %= size;
                    object.decayed().advanced(numbers::literal(index.into())).dereferenced()
                }
                CType::Struct(ty) => {
                    let starts = (0..types.member_count(ty)?).filter_map(|index| types.member_offset(ty, index));
                    let (start, index) = starts.zip(0..).take_while(|&(start, _)| start <= offset).last()?;
                    offset -= start;
                    Expr::new(Form::Member(ty, index), vec![object], self.unit.field_type(ty, index))
                }
                _ => return None,
            };
        }
        let may_be_unaligned = matches!(object.ty, CType::Unaligned(_)) || self.is_placed(&object);
        (may_be_unaligned || !matches!(wanted, CType::Unaligned(_))).then_some(object)
    }

    /// Whether the compiler knows how an object is aligned: it is part of a variable, or of a packed struct.
    fn is_placed(&self, object: &Expr) -> bool {
        match object.form {
            Form::Variable(_) | Form::Global(_) => true,
            Form::Member(ty, _) => self.unit.dialect.is_packed(ty) || self.is_placed(&object.parts[0]),
            Form::Index => object.parts[0].form == Form::Decay && self.is_placed(&object.parts[0].parts[0]),
            _ => false,
        }
    }

    /// A node's own expression as a pointer, to whatever type is simplest.
    fn address(&mut self, node: NodeId, how: Use) -> Expr {
        let graph = self.graph;
        let operands = &graph[node].operands;
        let object_type = |ty| self.typing.object_type(&self.unit.dialect, node, ty);
        match graph[node].kind {
            Kind::Field(ty, index) if how.is_trusted || !self.may_be_null(operands[0]) => {
                let whole = self.object_at(operands[0], &CType::Struct(ty), how.is_trusted);
                Expr::new(Form::Member(ty, index), vec![whole], self.unit.field_type(ty, index)).address()
            }
            // A subscript of an array must be within it, even if nothing is accessed.
            Kind::Element(ty) if how.is_trusted => {
                let array = self.object_at(operands[0], &object_type(ty), true);
                array.decayed().advanced(self.index(operands[1], true, true)).dereferenced().address()
            }
            Kind::Offset(_) | Kind::Element(_) | Kind::Field(..) => self.sum(node, how),
            _ => self.compute(node, how.is_trusted),
        }
    }

    fn may_be_null(&self, pointer: NodeId) -> bool {
        let is_of_unknown_origin = matches!(self.graph[pointer].kind, Kind::Load { .. } | Kind::Call | Kind::Cast(_));
        is_of_unknown_origin || self.typing.may_be_null(pointer)
    }

    /// C reads an unsigned index as a large number where the IR has a negative one.
    fn index(&mut self, node: NodeId, is_trusted: bool, is_alone: bool) -> Expr {
        let index = self.value(node, is_trusted);
        let counter = match self.graph.as_step(node) {
            Some((base, 0..=0xffff)) => base,
            _ => node,
        };
        if is_alone && self.counters.get(&counter).is_some_and(|counter| counter.stays_natural) {
            return index;
        }
        numbers::exact(index, self.unit.dialect.word(true))
    }

    fn gather(&self, node: NodeId, how: Use) -> Sum {
        let graph = self.graph;
        let types = &graph.module.types;
        let mut sum = Sum { base: node, terms: Vec::new(), bytes: 0, is_bounded: how.is_trusted };
        while sum.base == node || graph[sum.base].is_inlined {
            let step = &graph[sum.base];
            let stride = match step.kind {
                Kind::Offset(stride) => stride,
                Kind::Element(ty) if !how.is_trusted => types.element_stride(ty),
                Kind::Field(ty, index) if !how.is_trusted => types.member_offset(ty, index.into()).unwrap_or(0),
                _ => break,
            };
            match step.operands.get(1).map(|&index| (index, graph.as_integer(index))) {
                Some((index, None)) => sum.terms.insert(0, (index, stride)),
                Some((_, Some(count))) => sum.bytes = sum.bytes.wrapping_add(count * i128::from(stride)),
                None => sum.bytes += i128::from(stride),
            }
            sum.is_bounded &= step.flags.contains(Flags::INBOUNDS);
            sum.base = step.operands[0];
        }
        sum.bytes = signed(sum.bytes as u128, self.unit.dialect.pointer_bits);
        sum
    }

    fn sum(&mut self, node: NodeId, how: Use) -> Expr {
        let dialect = &self.unit.dialect;
        let sum = self.gather(node, how);
        let base = match self.graph[sum.base].is_inlined {
            true => self.address(sum.base, Use { object: None, ..how }),
            false => self.value(sum.base, how.is_trusted),
        };
        // C may not compute with a null pointer, even just in case.
        let is_speculative = !how.is_trusted || (!sum.is_bounded && how.object.is_none());
        if base.form == Form::Null || (is_speculative && self.may_be_null(sum.base)) {
            return self.sum_as_integer(base, &sum, how);
        }
        let starts = self.starts(node, base, &sum, how);
        let last = starts.len() - 1;
        for (attempt, start) in starts.into_iter().enumerate() {
            let size = dialect.size(start.ty.pointee().expect("a base is a pointer"));
            if size == 0 || sum.terms.iter().any(|term| term.1 % size != 0) {
                continue;
            }
            let count = sum.bytes.div_euclid(size.into());
            let rest = sum.bytes.rem_euclid(size.into()) as u64;
            let indices = self.indices(&sum, size, count, how);
            // In a variable, a subscript that is accessed is within bounds. One on the way there need not be.
            if start.form == Form::Decay && indices.len() > 1 {
                continue;
            }
            let pointer = indices.into_iter().fold(start, Expr::advanced);
            let part = how.object.and_then(|wanted| self.part_of(pointer.clone().dereferenced(), rest, wanted));
            // A cast of the whole address is the last resort, unless its unit is large enough to say something.
            let may_cast = how.object.is_none_or(|wanted| size >= dialect.size(wanted) && !is_aggregate(&pointer));
            match part {
                Some(part) => return part.address(),
                None if rest == 0 && (may_cast || attempt == last) => return pointer,
                None => {}
            }
        }
        unreachable!("bytes divide every offset")
    }

    /// The base as a pointer to each unit that is worth a try.
    fn starts(&self, node: NodeId, base: Expr, sum: &Sum, how: Use) -> Vec<Expr> {
        let mut starts = Vec::new();
        let is_variable =
            base.form == Form::Address && matches!(base.parts[0].form, Form::Variable(_) | Form::Global(_));
        match base.ty.pointee() {
            Some(array @ CType::Array(_, 2..)) if is_variable => {
                let is_inside = sum.terms.is_empty() && (0..self.unit.dialect.size(array).into()).contains(&sum.bytes);
                if is_inside || (how.is_trusted && how.object.is_some()) {
                    starts.push(base.clone().dereferenced().decayed());
                }
            }
            _ if is_variable && !sum.terms.is_empty() => {}
            _ => starts.push(base.clone()),
        }
        let own = self.typing.variable_type(node, self.graph[node].sort);
        for unit in how.object.into_iter().chain(own.pointee()).chain([&CType::CHAR]) {
            let start = base.clone().pointing_to(unit);
            starts.push(if start.form == Form::Decay { start.cast(unit.clone().pointer()) } else { start });
        }
        starts
    }

    /// The indices in units of a size. They are added up, but for those whose sum might overflow.
    fn indices(&mut self, sum: &Sum, size: u64, count: i128, how: Use) -> Vec<Expr> {
        let word = self.unit.dialect.word(true);
        let mut summands = Vec::new();
        for &(node, stride) in &sum.terms {
            let index = self.index(node, how.is_trusted, sum.terms.len() == 1 && count == 0 && stride == size);
            summands.push(match stride / size {
                1 => index,
                factor => {
                    let factor = numbers::literal(factor.into());
                    numbers::exact(
                        numbers::arithmetic(Operator::Multiply, word.bits, index, factor, sum.is_bounded),
                        word,
                    )
                }
            });
        }
        if count != 0 {
            summands.push(numbers::literal(count));
        }
        let mut indices: Vec<Expr> = Vec::new();
        for summand in summands {
            let fits = |last: &mut Expr| {
                sum.is_bounded
                    || last.range.combine(summand.range, i128::checked_add).is_some_and(|range| word.holds(range))
            };
            match indices.pop_if(fits) {
                Some(last) => indices
                    .push(numbers::exact(numbers::arithmetic(Operator::Add, word.bits, last, summand, true), word)),
                // `(a + 1)[i]` reads better than `(a + i)[1]`.
                None if summand.as_literal().is_some() => indices.insert(0, summand),
                None => indices.push(summand),
            }
        }
        indices
    }

    fn sum_as_integer(&mut self, base: Expr, sum: &Sum, how: Use) -> Expr {
        let word = self.unit.dialect.word(false);
        let mut address = base.cast(CType::Int(word));
        for &(node, stride) in &sum.terms {
            let mut bytes = self.value(node, how.is_trusted);
            if stride != 1 {
                bytes =
                    numbers::arithmetic(Operator::Multiply, word.bits, bytes, numbers::literal(stride.into()), false);
            }
            address = numbers::arithmetic(Operator::Add, word.bits, address, bytes, false);
        }
        if sum.bytes != 0 {
            address = numbers::arithmetic(Operator::Add, word.bits, address, numbers::literal(sum.bytes), false);
        }
        address.cast(CType::Void.pointer())
    }
}

fn is_aggregate(pointer: &Expr) -> bool {
    matches!(pointer.ty.pointee(), Some(CType::Array(..)))
}
