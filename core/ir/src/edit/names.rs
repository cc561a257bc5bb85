//! Giving values names that are unique in their scope. An empty name asks for the next number.

use super::change::Change;
use crate::{Editor, Global, Name, Symbol, Value};

impl Editor {
    /// Renames a value. It gets a suffix only if a value that is still there has the name.
    pub fn set_name(&mut self, value: impl Into<Value>, name: &str) {
        let value = value.into();
        if !name.is_empty() && self.name_text(value) == name {
            return;
        }
        let scope = self.function_of(value);
        self.release_name(scope, value);
        let symbol = self.make_symbol(name);
        let owner = self.scope(scope).owners.get(&symbol);
        let name = match owner {
            Some(&owner) if !self.is_live(owner) || self.function_of(owner) != scope => self.own(scope, symbol, value),
            _ => self.claim_name(scope, name, value),
        };
        self.perform(Change::Name(value, name));
    }

    /// A name for `value` that no value of the scope has or had: `stem`, or else `stem.1`, `stem.2` and so on.
    pub(super) fn claim_name(&mut self, scope: Option<Global>, stem: &str, value: Value) -> Name {
        if stem.is_empty() && self.is_unwatched() {
            let next = self.module.scope_mut(scope).counters.entry(None).or_default();
            return Name::Number(std::mem::replace(next, *next + 1));
        } else if stem.is_empty() {
            let number = self.counter(scope, None);
            self.perform(Change::NameCounter(scope, None, number + 1));
            return Name::Number(number);
        }
        let plain = self.make_symbol(stem);
        let (mut symbol, mut suffix) = (plain, self.counter(scope, Some(plain)));
        while self.scope(scope).owners.contains_key(&symbol) {
            suffix += 1;
            symbol = self.make_symbol(&format!("{stem}.{suffix}"));
        }
        if symbol != plain {
            self.perform(Change::NameCounter(scope, Some(plain), suffix));
        }
        self.own(scope, symbol, value)
    }

    pub(super) fn release_name(&mut self, scope: Option<Global>, value: Value) {
        if let Some(Name::Text(symbol)) = self.name(value) {
            self.perform(Change::NameOwner(scope, symbol, None));
        }
    }

    /// Gives a value that came from another function a name in the one that it is in now.
    pub(super) fn adopt_name(&mut self, value: Value) {
        if self.name(value).is_some() {
            let stem = self.name_text(value).to_owned();
            let name = self.claim_name(self.function_of(value), &stem, value);
            self.perform(Change::Name(value, name));
        }
    }

    fn own(&mut self, scope: Option<Global>, symbol: Symbol, value: Value) -> Name {
        self.perform(Change::NameOwner(scope, symbol, Some(value)));
        Name::Text(symbol)
    }

    fn counter(&self, scope: Option<Global>, stem: Option<Symbol>) -> u32 {
        self.scope(scope).counters.get(&stem).copied().unwrap_or(0)
    }
}
