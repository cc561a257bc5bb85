//! What prototypes and callees show of the values that cross a function's boundary.

use liftlab_lift::imports;
use liftlab_machine::arguments::{Kind, Location, Slot};

use super::super::CallSite;
use super::findings::{Holding, Origin, Place, Uses};
use super::tracing::{Holdings, Tracer};

impl<'a> Tracer<'a> {
    /// What the type of a parameter or a result says. An integer as wide as a pointer may be a `uintptr_t`, unless the
    /// user or the C library has declared it.
    fn declared_use(&self, kind: Kind, is_trusted: bool) -> Option<Uses> {
        match kind {
            Kind::Pointer => Some(Uses::ADDRESS | Uses::READ_FREELY | Uses::READ_UNSEEN),
            Kind::Int if is_trusted || self.all.binary.guest.isa.bits > 32 => Some(Uses::NUMBER),
            Kind::Word if is_trusted => Some(Uses::NUMBER),
            Kind::Single | Kind::Double if is_trusted => Some(Uses::NUMBER),
            _ => None,
        }
    }

    /// Whether the user's prototype gives a function's parameters, and its results.
    fn has_given_types(&self, address: u64) -> bool {
        self.all.is_given(address) && !self.all.ignores_given(address)
    }

    pub fn on_entry(&mut self) -> Holdings {
        let address = self.function.symbol.address;
        let mut holdings = Holdings::default();
        holdings.put(Place::Register(self.all.abi().stack_pointer), self.begin(Origin::Stack, Uses::ADDRESS));
        for slot in self.all.signature(address).parameters {
            let declared = self.declared_use(slot.kind, self.has_given_types(address));
            for place in places(&slot, 0) {
                let holding = self.begin(
                    Origin::Parameter(place),
                    declared.unwrap_or_default() - Uses::READ_FREELY - Uses::READ_UNSEEN,
                );
                holdings.put(place, if declared == Some(Uses::NUMBER) { Holding::number() } else { holding });
            }
        }
        holdings
    }

    pub fn leave(&mut self, holdings: &Holdings) {
        let address = self.function.symbol.address;
        let first = self.all.abi().integer_results[0];
        for slot in self.all.signature(address).results {
            let declared = self.declared_use(slot.kind, self.has_given_types(address));
            for register in slot.registers() {
                let holding = holdings.at(Place::Register(register));
                match declared {
                    Some(uses) => self.found.note(&holding, uses),
                    None if register == first => _ = self.result.join(&holding),
                    None => self.found.note(&holding, Uses::EITHER | Uses::READ_FREELY),
                }
            }
        }
    }

    /// Nothing happens unless the instruction calls a function or jumps to one.
    pub fn call(&mut self, at: u64, holdings: &mut Holdings) {
        let all = self.all;
        let Some(site) = self.summary.sites.get(&at) else { return };
        let library = self.library_function(site);
        let signature = match library {
            Some((_, result, letters)) => all.import_signature(self.summary, site, result, letters),
            None => all.signature_at(self.function.symbol.address, self.summary, site),
        };
        let is_trusted =
            !signature.is_jump && (library.is_some() || site.callee.is_some_and(|it| self.has_given_types(it)));
        let has_format = library.is_some_and(|(_, _, letters)| all.formatted(site, letters).is_some());
        for (position, slot) in signature.parameters.iter().enumerate() {
            let is_typed = !signature.is_jump && (has_format || signature.named.is_none_or(|named| position < named));
            let mut declared = if is_typed { self.declared_use(slot.kind, is_trusted) } else { None };
            if let Some((name, _, letters)) = library {
                // Only `scanf` and its kin end so, and all that they are given is a pointer.
                if !is_typed && letters.ends_with('.') && site.unread.intersects(slot.register().into()) {
                    declared = Some(Uses::ADDRESS);
                }
                if slot.kind == Kind::Pointer && !name.contains("mem") {
                    declared = Some(Uses::ADDRESS | Uses::READ_AS_TEXT);
                }
            }
            if signature.idle.intersects(slot.register().into()) {
                continue;
            }
            for (here, there) in places(slot, site.stack_pointer).zip(places(slot, 0)) {
                let holding = holdings.at(here);
                if position == 0 && self.is_library_object(site.callee, &holding) {
                    self.found.note(&holding, Uses::ADDRESS);
                    continue;
                }
                let uses = declared.unwrap_or_else(|| self.callees_use(site, there, &holding));
                self.found.note(&holding, uses);
                match self.callees_findings(site, there) {
                    _ if declared.is_some() => {}
                    Some(inside) if inside.contains(Uses::UNSEEN) => self.found.doubt_stray(&holding),
                    Some(_) => {}
                    None if is_left_over(site, there) => self.found.doubt_stray(&holding),
                    None => self.found.hand_out(&holding),
                }
            }
        }

        for register in (all.clobbers(site.callee) - all.abi().reserved()).iter() {
            holdings.put(Place::Register(register), Holding::unknown());
        }
        let first = all.abi().integer_results[0];
        if let Some(slot) = signature.results.iter().find(|slot| slot.register() == Some(first)) {
            let declared = if signature.is_jump { None } else { self.declared_use(slot.kind, is_trusted) };
            if declared == Some(Uses::NUMBER) {
                holdings.put(Place::Register(first), Holding::number());
            } else if let Some(callee) = site.callee.filter(|_| all.clobbers(site.callee).contains(first)) {
                holdings
                    .put(Place::Register(first), self.begin(Origin::Result { callee }, declared.unwrap_or_default()));
            }
        }
        if site.is_tail {
            self.leave(holdings);
        }
    }

    /// Its name, and the letters of its result and its parameters. A static executable has the library in it.
    fn library_function(&self, site: &CallSite) -> Option<(&'a str, &'static str, &'static str)> {
        let binary = self.all.binary;
        let callee = site.callee.filter(|&callee| !self.all.is_given(callee))?;
        binary.symbols_at(callee).iter().find_map(|symbol| {
            let (result, letters) = imports::prototype(binary, &symbol.name)?;
            Some((&*symbol.name, result, letters))
        })
    }

    /// What the callee's own code does with a parameter, if that is known.
    fn callees_findings(&self, site: &CallSite, place: Place) -> Option<Uses> {
        self.all.callee(site.callee)?;
        self.earlier.get(&site.callee?)?.uses.get(&Origin::Parameter(place)).copied()
    }

    /// What becomes of an argument whose type is not declared.
    fn callees_use(&self, site: &CallSite, place: Place, holding: &Holding) -> Uses {
        let mut unseen = holding.out_of_sight();
        if is_left_over(site, place) && unseen.contains(Uses::UNSEEN) {
            unseen = (unseen - Uses::UNSEEN) | Uses::LEFT_OVER;
        }
        let Some(uses) = self.callees_findings(site, place) else { return unseen };
        // Other callers may pass other values.
        let uses = uses.shared() - Uses::RETURNED;
        if uses.contains(Uses::UNSEEN) { (uses - Uses::UNSEEN) | unseen } else { uses }
    }
}

/// Whether the caller has put a value there for a use of its own.
fn is_left_over(site: &CallSite, place: Place) -> bool {
    matches!(place, Place::Register(register) if (site.written - site.unread).contains(register))
}

/// Where an argument lies, if the call is made with the stack pointer at this offset.
fn places(slot: &Slot, stack_pointer: i64) -> impl Iterator<Item = Place> {
    let on_stack = match slot.location {
        Location::Stack(offset) => Some(Place::Slot(stack_pointer + offset)),
        _ => None,
    };
    slot.registers().map(Place::Register).chain(on_stack)
}
