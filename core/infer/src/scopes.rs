//! The ranges of addresses that a vector loop has tested, and has then given an alias scope each.

use liftlab_certificate::{ScopeRange, Term};
use liftlab_ir::{BinaryOp, CastOp, Inst, Int, IntPredicate, Node, Op, OrderedMap, Value};

use crate::linear::explain;
use crate::recording::Number;
use crate::samples::{Column, Kind, Samples, Which};
use crate::side::Variable;

/// Each range, and for the pair that its end has not wrapped. The source's own scopes have no tests, and so get none.
pub(crate) fn find(samples: &Samples) -> (Vec<ScopeRange>, Vec<Term>) {
    let target = &samples.sides.target;
    let module = target.module;
    let mut by_scope = OrderedMap::<Node, Vec<Inst>>::default();
    for inst in samples.the_loop(Which::Target).insts(module) {
        if let Some(list) = module.attachment(inst, "alias.scope")
            && let Some(Value::Inst(pointer)) = module.accessed_pointer(inst)
        {
            by_scope.entry(list).or_default().push(pointer);
        }
    }
    let is_tested =
        |&value: &Value| !value.is_constant() && module.users(value).any(|user| matches!(module.op(user), Op::ICmp(_)));
    let tested = target.available(samples.header).into_iter().filter(is_tested);
    let mut ends: Vec<(Value, Column)> =
        tested.map(|value| (value, samples.of(Which::Target, Variable::Value(value)))).collect();
    ends.retain(|(_, column)| column.kind == Kind::Pointer);

    let mut ranges = Vec::new();
    let mut foreseen = Vec::new();
    for pointers in by_scope.values() {
        let accessed: Vec<Column> = pointers.iter().map(|&pointer| address(samples, pointer)).collect();
        let start = nearest(&ends, &accessed, |end, address| if end <= address { Some(address - end) } else { None });
        let end = nearest(&ends, &accessed, |end, address| if end > address { Some(end - address) } else { None });
        let (Some((start, _)), Some((end, column))) = (start, end) else { continue };
        ranges.push(ScopeRange {
            pointer: target.name(pointers[0]),
            start: target.name(*start),
            end: target.name(*end),
        });
        foreseen.extend(does_not_wrap(samples, column));
    }
    (ranges, foreseen)
}

fn address(samples: &Samples, pointer: Inst) -> Column {
    let target = &samples.sides.target;
    if target.is_available(pointer.into(), samples.header) {
        return samples.of(Which::Target, Variable::Value(pointer.into()));
    }
    samples.next_result(Which::Target, pointer, target.module.type_of(pointer))
}

/// The end that was on its side of every access, and nearest to them. `distance` is `None` for the wrong side.
fn nearest<'a>(
    ends: &'a [(Value, Column)],
    accessed: &[Column],
    distance: fn(Number, Number) -> Option<Number>,
) -> Option<&'a (Value, Column)> {
    let total = |end: &Column| -> Option<Number> {
        let pairs = accessed.iter().flat_map(|addresses| end.values.iter().zip(&addresses.values));
        pairs.filter_map(|(&end, &address)| end.zip(address)).map(|(end, address)| distance(end, address)).sum()
    };
    let each = ends.iter().filter_map(|end| Some((total(&end.1)?, end)));
    each.min_by_key(|(total, _)| *total).map(|(_, end)| end)
}

/// That an address, as a sum of what the source knows before its loop, is a true sum.
fn does_not_wrap(samples: &Samples, end: &Column) -> Option<Term> {
    let source = &samples.sides.source;
    let the_loop = samples.the_loop(Which::Source);
    let fixed =
        source.needed(samples.partner.block).into_iter().filter(|&value| !the_loop.defines(source.module, value));
    let values: Vec<Term> = fixed.map(|value| source.term(Variable::Value(value))).collect();
    let sum = explain(samples, end, None, &values)?;
    let width = 2 * end.width;
    Some(widened(sum, width).compare(IntPredicate::Ule, Term::Int(Int::low_mask(width, end.width))))
}

fn widened(term: Term, width: u32) -> Term {
    match term {
        Term::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), a, b) => {
            widened(*a, width).binary(op, widened(*b, width))
        }
        Term::Int(int) => Term::Int(int.resize_signed(width)),
        other => other.cast(CastOp::ZExt, width),
    }
}
