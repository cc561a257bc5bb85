//! Questions about calls and attributes.

use crate::{
    Arg, Attribute, AttributeSet, AttributeValue, CallSite, CallSiteData, Global, Inst, MemoryEffects, Module, Value,
};

/// A view of a `call`, `invoke` or `callbr`. Its attributes are its own together with its callee's.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    module: &'a Module,
    pub site: &'a CallSiteData,
    pub callee: Value,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    /// The function that is called, if the call is direct and has that function's signature.
    pub fn function(&self) -> Option<Global> {
        let data = self.module.global(self.callee.as_global()?);
        self.callee.as_global().filter(|_| data.as_function().is_some() && data.ty == self.site.signature)
    }

    /// The name of the intrinsic that is called, without `llvm.` but with its type suffixes: `smax.i32`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        self.module.name_text(self.function()?).strip_prefix("llvm.")
    }

    /// Whether this calls the intrinsic `name`, or one whose name goes on from there after a dot.
    pub fn is_intrinsic(&self, name: &str) -> bool {
        let rest = self.intrinsic().and_then(|full| full.strip_prefix(name));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    fn function_sets(&self) -> [AttributeSet; 2] {
        let declared = self.function().map(|function| self.module.function(function).attributes.function);
        [self.site.attributes.function, declared.unwrap_or_default()]
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.function_sets().iter().any(|&set| self.module.has_attribute(set, name))
    }

    pub fn result_attribute(&self, name: &str) -> Option<&'a AttributeValue> {
        let declared = || self.module.attribute(self.module.function(self.function()?).attributes.result, name);
        self.module.attribute(self.site.attributes.result, name).or_else(declared)
    }

    pub fn argument_attribute(&self, index: usize, name: &str) -> Option<&'a AttributeValue> {
        let declared = || self.module.function(self.function()?).attributes.params.get(index);
        let own = self.module.attribute(self.site.attributes.params[index], name);
        own.or_else(|| self.module.attribute(*declared()?, name))
    }

    /// What the attributes allow. An operand bundle may do anything, and the copy for `byval` is the caller's own read.
    pub fn memory_effects(&self) -> MemoryEffects {
        let [own, declared] = self.function_sets().map(|set| self.module.memory_effects(set));
        let mut effects = if self.site.bundles.is_empty() { own.intersect(declared) } else { own };
        let copies = || (0..self.arguments.len()).any(|index| self.argument_attribute(index, "byval").is_some());
        if !effects.arguments.contains(crate::ModRef::READ) && copies() {
            effects.arguments |= crate::ModRef::READ;
        }
        effects
    }
}

impl Module {
    #[inline]
    pub fn call_site(&self, site: CallSite) -> &CallSiteData {
        &self.call_sites[site]
    }

    #[inline]
    pub fn as_call(&self, inst: Inst) -> Option<Call<'_>> {
        let site = self.call_site(self.op(inst).call_site()?);
        let (&callee, rest) = self.operands(inst).split_first()?;
        Some(Call { module: self, site, callee, arguments: rest.get(..site.attributes.params.len())? })
    }

    pub fn attributes(&self, set: AttributeSet) -> &[Attribute] {
        &self.attribute_sets[set]
    }

    pub fn attribute(&self, set: AttributeSet, name: &str) -> Option<&AttributeValue> {
        self.attributes(set).iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.value)
    }

    pub fn has_attribute(&self, set: AttributeSet, name: &str) -> bool {
        self.attribute(set, name).is_some()
    }

    /// The position of an argument in its function's list.
    pub fn arg_index(&self, arg: Arg) -> usize {
        let args = self.args(self.args[arg].function);
        args.iter().position(|&other| other == arg).expect("the argument has not been removed")
    }

    pub fn arg_attributes(&self, arg: Arg) -> AttributeSet {
        self.function(self.args[arg].function).attributes.params[self.arg_index(arg)]
    }

    /// What the attribute `memory` of a function or call allows.
    pub fn memory_effects(&self, set: AttributeSet) -> MemoryEffects {
        match self.attribute(set, "memory") {
            Some(AttributeValue::Text(text)) => MemoryEffects::parse(text).unwrap_or(MemoryEffects::ANY),
            _ => MemoryEffects::ANY,
        }
    }
}
