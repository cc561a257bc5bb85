//! A copy of a function, which an analysis may prepare as it needs, and the way back to the instructions that are shown.

use liftlab_ir::{Editor, Global, Inst, Map, Module};
use liftlab_passes::Pass;

use crate::Error;
use crate::passes::{excerpt, require_function};

pub(crate) struct Scratch {
    pub editor: Editor,
    pub function: Global,
    /// The place of each instruction in the function as it was copied.
    positions: Map<Inst, usize>,
}

impl Scratch {
    /// It copies only what the function refers to, and so forgets the lines of the source.
    pub fn of(module: &Module, function: &str) -> Result<Scratch, Error> {
        Scratch::new(crate::input::read_ir(&excerpt(module, function)?).map_err(Error::input)?.module, function)
    }

    pub fn of_whole(module: &Module, function: &str) -> Result<Scratch, Error> {
        Scratch::new(module.clone(), function)
    }

    fn new(module: Module, function: &str) -> Result<Scratch, Error> {
        let function = require_function(&module, function)?;
        let positions = module.body(function).zip(0..).collect();
        Ok(Scratch { editor: Editor::new(module), function, positions })
    }

    pub fn apply(&mut self, pass: &str) {
        Pass::named(pass).expect("it is built in").apply(&mut self.editor, self.function);
    }

    /// Gives the loops the form that their analyses need.
    pub fn simplify(&mut self) {
        for pass in ["mem2reg", "loop-simplify", "lcssa"] {
            self.apply(pass);
        }
    }

    /// From now on, places are those in the function as it is now.
    pub fn renumber(&mut self) {
        self.positions = self.editor.body(self.function).zip(0..).collect();
    }

    /// `None` for an instruction that was made since.
    pub fn position(&self, inst: Inst) -> Option<usize> {
        self.positions.get(&inst).copied()
    }

    /// That of an instruction, or of the nearest one that it came from.
    pub fn inherited_position(&self, inst: Inst) -> Option<usize> {
        let mut ancestry = std::iter::successors(Some(inst), |&inst| self.editor.origin(inst).parent);
        ancestry.find_map(|inst| self.position(inst))
    }
}
