//! Giving values names that are unique in their scope. An empty name asks for the next number.

use std::collections::hash_map::Entry;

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
        if !self.is_journalling() && !name.is_empty() && self.take_free_name(scope, value, name) {
            return;
        }
        self.release_name(scope, value);
        let name = if name.is_empty() {
            self.claim_number(scope)
        } else {
            let symbol = self.make_symbol(name);
            let is_here = |&owner: &Value| self.is_live(owner) && self.function_of(owner) == scope;
            if self.scope(scope).owners.get(&symbol).is_some_and(is_here) {
                self.claim_suffixed(scope, symbol, value)
            } else {
                self.own(scope, symbol, value)
            }
        };
        self.perform(Change::Name(value, name));
    }

    /// The short way without a journal, for an unnamed value and a name that nothing has had. Says whether it was that.
    fn take_free_name(&mut self, scope: Option<Global>, value: Value, name: &str) -> bool {
        if matches!(self.name(value), Some(Name::Text(_))) {
            return false;
        }
        let symbol = self.make_symbol(name);
        let Entry::Vacant(place) = self.module.scope_mut(scope).owners.entry(symbol) else { return false };
        place.insert(value);
        self.perform(Change::Name(value, Name::Text(symbol)));
        true
    }

    /// Makes room for so many more names in a function.
    pub fn reserve_names(&mut self, function: Global, names: usize) {
        self.module.scope_mut(Some(function)).owners.reserve(names);
    }

    /// Notes which variable of the source an instruction holds. Like all of its origin, that is no part of the journal.
    pub fn set_variable(&mut self, inst: crate::Inst, name: &str) {
        let origin = crate::Origin { variable: Some(self.make_symbol(name)), ..self.origin(inst) };
        self.module.origins.set(inst, origin);
    }

    /// A name for `value` that no value of the scope has or had: `stem`, or else `stem.1`, `stem.2` and so on.
    #[inline]
    pub(super) fn claim_name(&mut self, scope: Option<Global>, stem: &str, value: Value) -> Name {
        if stem.is_empty() {
            return self.claim_number(scope);
        }
        let symbol = self.make_symbol(stem);
        if self.scope(scope).owners.contains_key(&symbol) {
            self.claim_suffixed(scope, symbol, value)
        } else {
            self.own(scope, symbol, value)
        }
    }

    #[inline]
    fn claim_number(&mut self, scope: Option<Global>) -> Name {
        let number = self.scope(scope).next_number;
        self.perform(Change::NextNumber(scope, number + 1));
        Name::Number(number)
    }

    fn claim_suffixed(&mut self, scope: Option<Global>, stem: Symbol, value: Value) -> Name {
        let mut suffix = self.scope(scope).suffixes.get(&stem).copied().unwrap_or(0);
        loop {
            suffix += 1;
            let symbol = self.module.symbols.intern_suffixed(stem, suffix);
            if !self.scope(scope).owners.contains_key(&symbol) {
                self.perform(Change::NameSuffix(scope, stem, suffix));
                return self.own(scope, symbol, value);
            }
        }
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
}
