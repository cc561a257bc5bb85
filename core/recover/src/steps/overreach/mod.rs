//! Lets an address that runs past the top of the frame reach the arguments that lie there on the machine.
//!
//! A compiler folds the constant of `s.a[i - 3]` into the address that it counts from. If `s` is on the stack, that may
//! be an address in the frame, and the code is then just that of a local `t[i]`. Where nothing says which it is, the
//! recovered function is made right for both:
//!
//! ```text
//! %offset = sub i64 %address, %top                      ; from the stack pointer on entry
//! %above  = icmp sge i64 %offset, 8
//! %there  = getelementptr i8, ptr %arguments, i64 %offset
//! %either = select i1 %above, ptr %there, ptr %address
//! ```
//!
//! If the address may also be another object's, one of the [`flags`] says whether to ask.

mod derived;
mod flags;

use liftlab_ir::{Attribute, BinaryOp, Builder, CastOp, Editor, Inst, IntPredicate, Position, Type, Use, Value};
use liftlab_lift::state::intrinsic;
use liftlab_machine::EntryPointer;
use liftlab_passes::{Context, Outcome};

use super::bounds::Bounds;
use super::frame::FRAME;
use crate::claims;
use crate::plan::{Recoverable, Recovery, remark};
use derived::Derived;
use flags::Flags;

pub(super) fn redirect(cx: &mut Context, recovery: &Recovery, function: Recoverable) {
    if !recovery.summaries.has_open_frame(function.code.symbol.address) {
        return;
    }
    let Some(Value::Inst(array)) = cx.edit.find_local(function.global, FRAME) else { return };
    let guest = recovery.binary.guest;
    let frame = &function.summary.frame;
    // From this offset on, the array holds no copy of the arguments.
    let first = match frame.variadic {
        Some(variadic) => variadic.start,
        None => guest.pushed_by_call().max(frame.incoming as i64),
    };
    let derived = Derived::find(cx.edit, function.global, array);
    let bounds = Bounds::new(function.global);
    // Each use that may reach there, with the least offset at which it does.
    let mut doubts: Vec<(Use, i64)> = Vec::new();
    for (usage, accessed) in derived.final_uses(cx.edit) {
        // The end of a local array is a pointer that may be handed out.
        let bytes = accessed.unwrap_or(if frame.shares_top { 0 } else { 1 });
        let least = first - bytes + 1;
        if bounds.offsets(cx.edit, array, usage).is_none_or(|(_, most)| most >= frame.size as i64 + least) {
            doubts.push((usage, least));
        }
    }
    if doubts.is_empty() {
        return;
    }

    let edit = &mut *cx.edit;
    edit.label(format!("let @{} reach its arguments from its frame", function.code.symbol.name));
    let stacks = Stacks::make(edit, array, frame.size as i64, guest.abi.keeping.entry_pointer);
    if derived.is_sure {
        doubts.into_iter().for_each(|(usage, least)| stacks.choose(edit, usage, least, None));
    } else {
        let addresses: Vec<Value> = doubts.iter().map(|(at, _)| edit.operands(at.user)[at.index as usize]).collect();
        let flags = Flags::make(edit, function.global, &derived, &addresses);
        for ((usage, least), address) in doubts.into_iter().zip(addresses) {
            let is_from_frame = flags.of(edit, address);
            stacks.choose(edit, usage, least, Some(is_from_frame));
        }
        flags.finish(edit, function.global);
    }
    // In a caller, the stack pointer on entry would be that caller's.
    let set = edit.with_attribute(edit.function(function.global).attributes.function, Attribute::flag("noinline"));
    edit.update_global(function.global, |data| data.as_function_mut().expect("it is one").attributes.function = set);
    let message = "an index may lead past its frame into an argument on the stack, which is tested as it runs";
    cx.say(remark(Outcome::Applied, function.code, message));
    claims::waive(cx, function.global, "it reaches its arguments in a way that only LLVM's back end gives a meaning");
}

/// The stack pointer on entry: as a number that counts within the frame's array, and as the pointer that it really is.
struct Stacks {
    top: Value,
    arguments: Value,
}

impl Stacks {
    fn make(edit: &mut Editor, array: Inst, size: i64, entry_pointer: EntryPointer) -> Stacks {
        let word = edit.int_type(edit.layout().pointer_bits(0));
        let no_offset = edit.zero(Type::I32);
        let position = Position::after(edit, array);
        let mut build = edit.at(position);
        let bottom = build.derived_from(array).cast(CastOp::PtrToInt, array.into(), word);
        let top = build.binary_with(BinaryOp::Add, bottom, size);
        let arguments = match entry_pointer {
            EntryPointer::AddressOfReturnAddress => {
                intrinsic(&mut build, "addressofreturnaddress", &[Type::PTR], Type::PTR, &[])
            }
            EntryPointer::SpOnEntry => intrinsic(&mut build, "sponentry", &[Type::PTR], Type::PTR, &[]),
            EntryPointer::CallFrameAddress => intrinsic(&mut build, "eh.dwarf.cfa", &[], Type::PTR, &[no_offset]),
        };
        Stacks { top, arguments }
    }

    fn choose(&self, edit: &mut Editor, usage: Use, least: i64, is_from_frame: Option<Value>) {
        let address = edit.operands(usage.user)[usage.index as usize];
        let ty = edit.type_of(address);
        let mut build = edit.before(usage.user);
        let number = as_word(build.derived_from(usage.user), address);
        let offset = build.binary(BinaryOp::Sub, number, self.top);
        let mut is_above = build.icmp_with(IntPredicate::Sge, offset, least);
        if let Some(flag) = is_from_frame {
            is_above = build.and(is_above, flag);
        }
        let there = build.gep(Type::I8, self.arguments, &[offset]);
        let there = build.cast(CastOp::PtrToInt, there, ty);
        let either = build.select(is_above, there, address);
        edit.set_use(usage, either);
    }
}

fn as_word(build: &mut Builder, address: Value) -> Value {
    let word = build.edit.int_type(build.edit.layout().pointer_bits(0));
    build.cast(CastOp::PtrToInt, address, word)
}
