//! AArch64's `fmaxnm` and `fminnm` let a quiet NaN lose to a number, and a signalling one win.
//!
//! State IR has `llvm.maximumnum` and `llvm.minimumnum` for them, to which both lose. This adds the difference.

use liftlab_ir::meaning::FloatClass;
use liftlab_ir::{BinaryOp, FloatOp, Global, Inst, Position, Type, Use};
use liftlab_lift::Instruction;
use liftlab_lift::state::{intrinsic, lanes_of};
use liftlab_passes::Context;

use crate::claims;
use crate::plan::Recovery;
use crate::shapes::guest_address;
use crate::summary::lets_signalling_nan_win;

pub(super) fn let_win(cx: &mut Context, recovery: &Recovery, function: Global) {
    if recovery.guesses() || !recovery.binary.guest.name.starts_with("aarch64") {
        return;
    }
    let edit = &mut *cx.edit;
    let differs = |&inst: &Inst| {
        edit.as_call(inst).is_some_and(|call| call.is_intrinsic("maximumnum") || call.is_intrinsic("minimumnum"))
            && guest_address(edit, inst)
                .is_some_and(|at| lets_signalling_nan_win(recovery.binary, &Instruction::decode(recovery.binary, at)))
    };
    let calls: Vec<Inst> = edit.body(function).filter(differs).collect();
    for &call in &calls {
        let &[_, a, b] = edit.operands(call) else { unreachable!("it has two arguments") };
        let ty = edit.type_of(call);
        let truth = match edit.types.lanes(ty) {
            Some((lanes, _)) => lanes_of(edit, lanes, Type::I1),
            None => Type::I1,
        };
        let class = edit.int(Type::I32, FloatClass::SIGNALLING_NAN.bits().into());
        let uses: Vec<Use> = edit.uses(call).collect();
        let next = edit.next_inst(call).expect("a call is no terminator");
        let mut build = edit.at(Position::Before(next));
        let build = build.derived_from(call);
        let [first, second] = [a, b].map(|it| intrinsic(build, "is.fpclass", &[ty], truth, &[it, class]));
        let signals = build.binary(BinaryOp::Or, first, second);
        let nan = build.float(FloatOp::Add, a, b);
        let result = build.select(signals, nan, call.into());
        uses.into_iter().for_each(|usage| edit.set_use(usage, result));
    }
    if !calls.is_empty() {
        claims::waive(cx, function, "a signalling NaN wins in fmaxnm and fminnm, which state IR leaves out");
    }
}
