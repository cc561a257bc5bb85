//! Edits to functions and variables as a whole.

use super::change::Change;
use crate::module::{ArgData, GlobalEntry};
use crate::{Arg, Attributes, Editor, FunctionData, Global, GlobalData, GlobalKind, Name, Type};

impl Editor {
    /// Adds a global at the end of the module. If its name is taken, it gets a suffix.
    pub fn add_global(&mut self, name: &str, data: GlobalData) -> Global {
        let global = self.module.globals.push(GlobalEntry { data, name: Name::Number(0) });
        self.perform(Change::GlobalSlot(global, Some(self.globals().len() as u32)));
        self.module.globals[global].name = self.claim_name(None, name, global.into());
        global
    }

    /// Adds a function, which is a declaration until it gets a block. Arguments beyond the names are unnamed.
    pub fn add_function(&mut self, name: &str, signature: Type, arg_names: &[&str]) -> Global {
        let function = self.add_global(name, GlobalData::new(signature, GlobalKind::Function(FunctionData::default())));
        self.set_signature(function, signature, arg_names);
        function
    }

    /// The global of this name, declared as a function first if there is none.
    pub fn declare(&mut self, name: &str, signature: Type) -> Global {
        let symbol = self.make_symbol(name);
        let known = self.global_scope.owners.get(&symbol).and_then(|owner| owner.as_global());
        known.unwrap_or_else(|| self.add_function(name, signature, &[]))
    }

    /// Gives a function another type, and new arguments without attributes. Uses of the old arguments, returns and
    /// calls are the caller's to mend.
    pub fn set_signature(&mut self, function: Global, signature: Type, arg_names: &[&str]) -> Vec<Arg> {
        for old in self.args(function).to_vec() {
            self.release_name(Some(function), old.into());
        }
        let params = self.types.signature(signature).expect("a signature is a function type").1.to_vec();
        let mut args = Vec::with_capacity(params.len());
        for (index, ty) in params.into_iter().enumerate() {
            let arg = self.module.args.push(ArgData { function, ty, name: Name::Number(0) });
            let name = arg_names.get(index).copied().unwrap_or("");
            self.module.args[arg].name = self.claim_name(Some(function), name, arg.into());
            args.push(arg);
        }
        self.update_global(function, |data| {
            data.ty = signature;
            let data = data.as_function_mut().expect("only a function has a signature");
            data.attributes = Attributes { function: data.attributes.function, ..Attributes::none(args.len()) };
            data.args.clone_from(&args);
        });
        args
    }

    /// Changes a global's linkage, initializer, attributes or any other part of its header.
    pub fn update_global(&mut self, global: Global, update: impl FnOnce(&mut GlobalData)) {
        let mut data = self.global(global).clone();
        update(&mut data);
        if data != *self.global(global) {
            self.perform(Change::Header(global, Box::new(data)));
        }
    }

    /// Moves a global before another one, or else to the end.
    pub fn move_global(&mut self, global: Global, before: Option<Global>) {
        if before != Some(global) {
            self.perform(Change::GlobalSlot(global, None));
            let index = self.globals().iter().position(|&other| Some(other) == before);
            self.perform(Change::GlobalSlot(global, Some(index.unwrap_or(self.globals().len()) as u32)));
        }
    }

    /// Erases a global with its blocks, and frees its name. Nothing may refer to it afterwards.
    pub fn erase_global(&mut self, global: Global) {
        while let Some(block) = self.block_order.last(global) {
            self.erase_block(block);
        }
        self.release_name(None, global.into());
        self.perform(Change::GlobalSlot(global, None));
    }
}
