//! The short way to make instructions, for a lifter, which writes millions that nobody will undo.

use crate::module::{Definition, InstData};
use crate::provenance::OriginIndex;
use crate::{Block, Editor, Flags, Global, InputLocation, Inst, Op, Origin, Type, Value};

/// The end of a block, and the origin of what is put there. A [`Builder`](crate::Builder) works both out each time.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    block: Block,
    function: Option<Global>,
    origin: OriginIndex,
}

impl Cursor {
    pub fn block(self) -> Block {
        self.block
    }
}

impl Editor {
    #[inline]
    pub fn cursor(&mut self, block: Block, place: InputLocation) -> Cursor {
        let origin = self.module.origins.add(Origin { step: self.step, place, ..Origin::default() });
        Cursor { block, function: self.function_of(block), origin }
    }

    /// Makes an unnamed instruction, without folding. There must be no checkpoint.
    #[inline(always)]
    pub fn append(&mut self, cursor: Cursor, op: Op, ty: Type, operands: &[Value]) -> Inst {
        assert!(!self.is_journalling(), "what is appended is not journalled");
        self.step_sizes[self.step.0 as usize] += 1;
        let module = &mut self.module;
        let name = (ty != Type::VOID).then(|| module.scope_mut(cursor.function).take_number());
        let inst =
            module.new_inst_from(InstData { definition: Definition::new(op, ty, Flags::empty()), name }, cursor.origin);
        module.inst_order.insert(inst, (cursor.block, None));
        module.operands.fill(inst, operands);
        self.note_changed(inst);
        inst
    }
}
