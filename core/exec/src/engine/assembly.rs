//! Inline assembly. Only the empty kind can be run, with which programs hide values from the optimizer.

use liftlab_ir::{ConstData, Inst, Type};

use super::Engine;
use crate::{Datum, Result, Stop};

impl Engine<'_> {
    /// A call that the fast path has given up on, or that has no function to call.
    pub(super) fn inline_call(&mut self, inst: Inst, arguments: &[Datum]) -> Result<Datum> {
        let module = self.module;
        let call = module.as_call(inst).expect("the instruction is a call");
        let Some(&ConstData::Asm { code, constraints, .. }) = module.as_constant(call.callee) else {
            return self.redo_intrinsic(inst, &call, arguments);
        };
        let refusal = || Stop::unsupported(format!("inline assembly cannot be run: {:?}", module.text(code)));
        if !matches!(module.text(code).trim(), "" | "nop" | "pause" | "yield") {
            return Err(refusal());
        }
        // Each output is the input that is tied to it by its number. An output in memory takes an argument too.
        let takes_argument =
            |entry: &&str| !entry.starts_with(['~', '!']) && (!entry.starts_with('=') || entry.contains('*'));
        let output = |index: usize, ty| {
            let tied =
                module.text(constraints).split(',').filter(takes_argument).position(|entry| entry.parse() == Ok(index));
            tied.and_then(|position| arguments.get(position)).filter(|input| input.fits(&module.types, ty)).cloned()
        };
        let ty = module.type_of(inst);
        let result = match module.types.fields(ty) {
            _ if ty == Type::VOID => Some(Datum::VOID),
            Some(fields) => fields
                .iter()
                .enumerate()
                .map(|(index, &ty)| output(index, ty))
                .collect::<Option<_>>()
                .map(Datum::Aggregate),
            None => output(0, ty),
        };
        result.ok_or_else(refusal)
    }
}
