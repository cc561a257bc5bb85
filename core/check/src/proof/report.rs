//! A cut in the terms of a certificate, to explain a proof.

use liftlab_certificate::{Fact, Term as Written, name_of};
use liftlab_ir::{CastOp, Value};

use super::Sides;
use super::binding::Slot;
use super::claim::{Claim, Expr, Side};
use super::cut::Cut;
use crate::{CutReport, Dropped};

pub(super) fn of_cut(sides: &Sides, cut: Cut) -> CutReport {
    let mut kept = Vec::new();
    for binding in &cut.bindings {
        // That the count register is the same is no news in a function without hardware loops.
        if let Some(Dropped::Fact(fact)) = binding.candidates.first().map(|new| of_binding(sides, binding.slot, new)) {
            kept.push(fact);
        }
    }
    kept.extend(cut.claims.iter().chain(&cut.foreseen).map(|claim| of_claim(sides, claim)));
    CutReport {
        source: name_of(sides.source.module, cut.source),
        target: name_of(sides.target.module, cut.target),
        source_trips: cut.source_trips,
        is_reached: cut.is_reached,
        kept,
        same_allocas: cut.same_allocas.iter().map(|&alloca| name_of(sides.source.module, alloca)).collect(),
        dropped: cut.dropped,
    }
}

pub(super) fn of_binding(sides: &Sides, slot: Slot, candidate: &Expr) -> Dropped {
    let old = match slot {
        Slot::Value(inst) => Written::source(sides.source.module, inst),
        Slot::Cell(alloca, offset) => stored(name_of(sides.source.module, alloca), offset),
        Slot::Counter => return Dropped::CountRegister,
    };
    Dropped::Fact(Fact::Refines(old, written(sides, candidate)))
}

fn stored(pointer: String, offset: u32) -> Written {
    if offset == 0 { Written::Stored(pointer, String::new()) } else { Written::StoredAt(pointer, offset) }
}

pub(super) fn of_claim(sides: &Sides, claim: &Claim) -> Fact {
    let address =
        |pointer| written(sides, pointer).cast(CastOp::PtrToInt, sides.source.module.layout().pointer_bits(0));
    match claim {
        Claim::Refines(old, new) => Fact::Refines(written(sides, old), written(sides, new)),
        Claim::StandsFor(old, new) => Fact::Refines(address(old), address(new)),
        Claim::Holds { condition, unless_poison: false } => Fact::Holds(written(sides, condition)),
        Claim::Holds { condition, unless_poison: true } => Fact::HoldsUnlessPoison(written(sides, condition)),
        Claim::InMemory { pointer, offset, value } => {
            let pointer = match *pointer {
                Expr::Value(side, value) => name_of(sides.program(side).module, value),
                _ => written(sides, pointer).show(&str::to_owned),
            };
            Fact::Refines(stored(pointer, *offset), written(sides, value))
        }
    }
}

fn written(sides: &Sides, expr: &Expr) -> Written {
    let part = |part| written(sides, part);
    let operand = |side, value: Value| match side {
        Side::Source => Written::source(sides.source.module, value),
        Side::Target => Written::target(sides.target.module, value),
    };
    match expr {
        Expr::Value(side, value) => operand(*side, *value),
        Expr::Int(int) => Written::int(int),
        Expr::Counter => Written::CountRegister,
        Expr::Binary(op, parts) => part(&parts[0]).binary(*op, part(&parts[1])),
        Expr::Compare(predicate, parts) => part(&parts[0]).compare(*predicate, part(&parts[1])),
        Expr::Resize(op, inner, width) => part(inner).cast(*op, *width),
        Expr::ToFloat(inner, kind) => part(inner).cast(CastOp::SiToFp, kind.bits()),
        Expr::Reduce(name, vector) => Written::Reduce(name.clone(), part(vector).into()),
        Expr::Lane(vector, index) => Written::Lane(part(vector).into(), *index),
        Expr::Select(parts) => Written::Select(part(&parts[0]).into(), part(&parts[1]).into(), part(&parts[2]).into()),
    }
}
