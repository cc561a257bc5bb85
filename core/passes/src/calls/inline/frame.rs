//! The callee's stack frame, as a part of the caller's.
//!
//! An alloca of fixed size moves to the caller's entry, and lifetime markers bound it to the call. Any other would
//! make the stack grow on each trip of a loop, so the stack is saved before the copy and restored after it.

use liftlab_ir::{Align, Attribute, AttributeValue, Block, Editor, Global, Inst, Module, Op, Position, Type, Value};

use crate::rewrite::{Body, intrinsic};

#[derive(Default)]
pub(super) struct Frame {
    /// The allocas whose lifetimes end with the call.
    marked: Vec<Inst>,
    saved_stack: Option<Value>,
}

fn is_fixed_alloca(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Alloca { .. }) && module.operands(inst).iter().all(|count| count.is_constant())
}

/// Moves the fixed allocas of the entry block to its top, where splitting it at a call leaves them in the entry.
pub(super) fn gather_allocas(edit: &mut Editor, function: Global) {
    let mut rest = edit.insts(edit.entry(function)).skip_while(|&inst| is_fixed_alloca(edit, inst));
    let first = rest.next().expect("a block has a terminator");
    let late: Vec<Inst> = rest.filter(|&inst| is_fixed_alloca(edit, inst)).collect();
    for alloca in late {
        edit.move_inst(alloca, Position::Before(first));
    }
}

fn top_of_caller(module: &Module, call: Inst) -> Position {
    Position::start(module, module.entry(module.function_of(call).expect("the call is live")))
}

impl Frame {
    /// What the parameters are. One that is `byval` is a copy, which the callee may change.
    pub fn pass_arguments(
        &mut self,
        edit: &mut Editor,
        call: Inst,
        callee: Global,
        constants: &[Option<Value>],
    ) -> Vec<Value> {
        let pass = |(index, constant): (usize, &Option<Value>)| {
            let site = edit.as_call(call).expect("it is a call");
            let argument = site.arguments[index];
            let Some(&AttributeValue::Type(ty)) = site.argument_attribute(index, "byval") else {
                return constant.unwrap_or(argument);
            };
            let parameter = edit.args(callee)[index];
            let stated =
                [edit.attribute(edit.arg_attributes(parameter), "align"), site.argument_attribute(index, "align")];
            let stated = stated.into_iter().filter_map(|value| match value? {
                &AttributeValue::Number(bytes) => Align::new(bytes),
                _ => None,
            });
            let (align, top) = (stated.fold(edit.types.align(ty), Align::max), top_of_caller(edit, call));
            let name = edit.name_text(parameter).to_owned();
            let copy = edit.at(top).derived_from(call).named(name).alloca(ty, align);
            self.begin_lifetime(edit, copy, call);
            copy_bytes(edit, copy.into(), argument, edit.types.alloc_size(ty), call);
            copy.into()
        };
        constants.iter().enumerate().map(pass).collect()
    }

    pub fn open(&mut self, edit: &mut Editor, call: Inst, body: &Body) {
        let (top, mut grows) = (top_of_caller(edit, call), false);
        for &inst in &body.insts {
            if is_fixed_alloca(edit, inst) && edit.block_of(inst) == body.blocks[0] {
                edit.move_inst(inst, top);
                let starts = |user| edit.as_call(user).is_some_and(|call| call.is_intrinsic("lifetime.start"));
                if !edit.users(inst).any(starts) && edit.type_of(inst) == Type::PTR {
                    self.begin_lifetime(edit, inst, call);
                }
            } else {
                grows |= matches!(edit.op(inst), Op::Alloca { .. });
            }
        }
        if grows {
            let save = intrinsic(edit, "llvm.stacksave.p0", Type::PTR, &[], &returns_quietly(None));
            self.saved_stack = Some(edit.before(call).derived_from(call).named("stack").call(save, &[]).into());
        }
    }

    pub fn close(self, edit: &mut Editor, after: Block) {
        let next = edit.first_non_phi(after).expect("a block has a terminator");
        for alloca in self.marked {
            mark(edit, "llvm.lifetime.end.p0", alloca, next);
        }
        if let Some(stack) = self.saved_stack {
            let restore = intrinsic(edit, "llvm.stackrestore.p0", Type::VOID, &[Type::PTR], &returns_quietly(None));
            edit.before(next).call(restore, &[stack]);
        }
    }

    fn begin_lifetime(&mut self, edit: &mut Editor, alloca: Inst, call: Inst) {
        mark(edit, "llvm.lifetime.start.p0", alloca, call);
        self.marked.push(alloca);
    }
}

fn returns_quietly(memory: Option<&str>) -> Vec<Attribute> {
    let flags = ["nocallback", "nofree", "nounwind", "willreturn"].map(Attribute::flag);
    flags.into_iter().chain(memory.map(|memory| Attribute::text("memory", memory))).collect()
}

fn mark(edit: &mut Editor, name: &str, alloca: Inst, before: Inst) {
    // A module from an older LLVM declares the marker with a size first.
    let params = [Type::I64, Type::PTR];
    let declared = edit.find_global(name).and_then(|known| edit.types.signature(edit.global(known).ty));
    let first = usize::from(declared.is_none_or(|(_, declared, _)| declared != params));
    let marker = intrinsic(edit, name, Type::VOID, &params[first..], &returns_quietly(Some("argmem: readwrite")));
    let arguments = [edit.int(Type::I64, -1), alloca.into()];
    edit.before(before).derived_from(alloca).call(marker, &arguments[first..]);
}

fn copy_bytes(edit: &mut Editor, to: Value, from: Value, size: u64, before: Inst) {
    let bits = edit.layout().pointer_bits(0);
    let word = edit.int_type(bits);
    let (params, promises) = ([Type::PTR, Type::PTR, word, Type::I1], returns_quietly(Some("argmem: readwrite")));
    let memcpy = intrinsic(edit, &format!("llvm.memcpy.p0.p0.i{bits}"), Type::VOID, &params, &promises);
    let arguments = [to, from, edit.int(word, size as i64), edit.bool(false)];
    let signature = edit.global(memcpy).ty;
    edit.before(before).derived_from(before).call_pointer(signature, memcpy.into(), &arguments);
}
