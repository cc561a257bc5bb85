//! Running both sides of a step on one input, and finding where they differ.
//!
//! All that the runs did is compared, and not their reports, which are cut for reading. The second side may do anything
//! where the first has poison or uninitialized memory, and anything at all if the first has undefined behaviour.

mod calls;

use liftlab_exec::{Byte, Datum, Owner, Pointer, StopKind};
use liftlab_ir::{Type, meaning};

use super::accesses::Probes;
use super::experiment::{Run, observe, read};
use super::setting::Region;
use super::surroundings::Manner;
use super::{costs, grids, sizing};
use crate::protocol::{Agreement, Aspect, Difference, RunInput, Runs, Side, Subject};
use crate::{Error, passes};

/// Of a difference, so many elements of each buffer are shown, and so many bytes of output on each side of it.
const SHOWN_ELEMENTS: usize = 8;
const SHOWN_BYTES: usize = 40;

pub(crate) fn compare(before: Option<&Subject>, after: &Subject, input: &RunInput) -> Result<Runs, Error> {
    let old_module = before.map(|before| read(before, input)).transpose()?;
    let new_module = read(after, input)?;
    let old_side = old_module.as_ref().zip(before);
    // If the first side sizes the buffers, the second is seen to go past their ends.
    let (module, subject) = old_side.unwrap_or((&new_module, after));
    let sizing::Fitted { input, sizes, shortfall } = sizing::fit(module, subject, input)?;
    let Some((old_module, before)) = old_side else {
        let run = observe(&new_module, after, &input, None, &Manner::recording(Probes::default()))?;
        return report(None, run, input, sizes, shortfall.map(Agreement::Open));
    };

    let readers = liftlab_check::callees_that_read([
        liftlab_check::FunctionInModule {
            module: old_module,
            function: passes::require_function(old_module, &before.function)?,
        },
        liftlab_check::FunctionInModule {
            module: &new_module,
            function: passes::require_function(&new_module, &after.function)?,
        },
    ]);
    let manner = Manner { readers, ..Manner::recording(Probes::default()) };
    let mut old = observe(old_module, before, &input, None, &manner)?;
    let mut new = observe(&new_module, after, &input.of_side(Side::After), None, &manner)?;
    let mut agreement = Sides { old: &mut old, new: &mut new }.agreement();

    // That has excused every NaN, though only those that arithmetic made are free. In a run that makes those poison,
    // the NaNs that are left must stay as they are. If it takes another way, it says nothing about the first run.
    if agreement == Agreement::Same && old.has_made_nan {
        let manner = Manner { makes_nans_poison: true, probes: None, ..manner };
        if let Ok(mut strict) = observe(old_module, before, &input, None, &manner)
            && strict.machine.steps() == old.machine.steps()
            && strict.stop_kind() == old.stop_kind()
            && strict.machine.choices() == old.machine.choices()
        {
            agreement = Sides { old: &mut strict, new: &mut new }.agreement();
        }
    }
    report(Some(old), new, input, sizes, Some(shortfall.map_or(agreement, Agreement::Open)))
}

fn report(
    old: Option<Run>,
    mut new: Run,
    mut input: RunInput,
    sizes: Vec<(String, u64)>,
    agreement: Option<Agreement>,
) -> Result<Runs, Error> {
    let given = costs::read_cache(&input.cache)?;
    let cache = match (given, &old) {
        (Some(cache), _) => cache,
        (None, Some(old)) => costs::telling_cache([&old.accesses, &new.accesses]),
        (None, None) => costs::usual_cache(),
    };
    input.cache = cache.to_string();
    let mut sides = Vec::new();
    if let Some(old) = &old {
        sides.push(grids::Side { title: "Before", accesses: &old.accesses, names: old.array_names(&input) });
    }
    let title = if old.is_some() { "After" } else { "This step" };
    sides.push(grids::Side { title, accesses: &new.accesses, names: new.array_names(&input) });
    let pictures = grids::pictures(&sides, cache);
    let model = costs::model(cache, given.is_none() && old.is_some());
    let before = old.map(|mut old| old.report(cache));
    Ok(Runs { input, sizes, before, after: new.report(cache), agreement, model, pictures })
}

struct Sides<'a, 'old, 'new> {
    old: &'a mut Run<'old>,
    new: &'a mut Run<'new>,
}

impl Sides<'_, '_, '_> {
    fn agreement(&mut self) -> Agreement {
        if self.old.stop_kind() == Some(StopKind::Undefined) {
            let why = "Before the step, this input has undefined behaviour, so the step may do anything with it.";
            return Agreement::Open(why.to_owned());
        }
        let is_unfinished = |run: &Run| {
            matches!(run.stop_kind(), Some(StopKind::Fuel | StopKind::Limit | StopKind::Unsupported | StopKind::Misuse))
        };
        if is_unfinished(self.old) || is_unfinished(self.new) {
            return Agreement::Open("A run did not get to its end, so the two are not compared.".to_owned());
        }
        let mut differences = Vec::from_iter(self.result());
        // What a run with undefined behaviour has done so far means nothing.
        if self.new.stop_kind() != Some(StopKind::Undefined) {
            differences.extend([self.output(), self.calls(), self.memory()].into_iter().flatten());
        }
        if differences.is_empty() { Agreement::Same } else { Agreement::Differ(differences) }
    }

    fn result(&self) -> Option<Difference> {
        let types = [&*self.old, &*self.new].map(|run| {
            let module = run.setting.module;
            module.show_type(module.result_type(run.function))
        });
        let ty = self.old.setting.module.result_type(self.old.function);
        let is_same = match (self.old.outcome.as_ref()?, self.new.outcome.as_ref()?) {
            (Ok(_), Ok(_)) if types[0] != types[1] => self.old.whole_ending() == self.new.whole_ending(),
            (Ok(old), Ok(new)) => self.refines(old, new, ty),
            (Err(old), Err(new)) => old.kind == new.kind,
            _ => false,
        };
        if is_same {
            return None;
        }
        Some(Difference { aspect: Aspect::Result, before: self.old.whole_ending()?, after: self.new.whole_ending()? })
    }

    /// `ty` is of the old module. The reader limits how deep types nest.
    fn refines(&self, old: &Datum, new: &Datum, ty: Type) -> bool {
        let types = &self.old.setting.module.types;
        match (old, new) {
            (Datum::Poison, _) => true,
            (Datum::Aggregate(olds), Datum::Aggregate(news)) if olds.len() == news.len() => {
                let mut members = olds.iter().zip(news).zip(0..);
                members.all(|((old, new), index)| self.refines(old, new, types.member(ty, index).unwrap_or(ty)))
            }
            // Which NaN an operation makes is not fixed.
            (Datum::Bits(old), Datum::Bits(new)) if let Some(kind) = types.float_kind(ty) => {
                let are_nans = old.width() == new.width() && meaning::is_nan(kind, old) && meaning::is_nan(kind, new);
                old == new || (are_nans && self.old.has_made_nan)
            }
            (&Datum::Pointer(old), &Datum::Pointer(new)) => match (self.old.name_of(old), self.new.name_of(new)) {
                // Nor is it fixed where an allocation lies.
                (None, None) => {
                    old.address == new.address
                        || place_within(self.old, old).is_some_and(|within| Some(within) == place_within(self.new, new))
                }
                (old, new) => old == new,
            },
            _ => old == new,
        }
    }

    fn output(&self) -> Option<Difference> {
        let (old, new) = (self.old.output(), self.new.output());
        if old == new {
            return None;
        }
        let first = old.iter().zip(&new).take_while(|(old, new)| old == new).count().saturating_sub(SHOWN_BYTES);
        let around = |output: &[u8]| {
            let end = output.len().min(first + 2 * SHOWN_BYTES);
            let lead = if first > 0 { format!("from byte {first}: ") } else { String::new() };
            format!(
                "{lead}{}{}",
                String::from_utf8_lossy(&output[first..end]),
                if end < output.len() { "…" } else { "" }
            )
        };
        Some(Difference { aspect: Aspect::Output, before: around(&old), after: around(&new) })
    }

    fn memory(&mut self) -> Option<Difference> {
        let [before, after] = self.differing_elements(self.shared_regions())?;
        Some(Difference { aspect: Aspect::Memory, before, after })
    }

    /// A variable that only one side has is that side's own business.
    fn shared_regions(&self) -> Vec<[Region; 2]> {
        let mut shared = Vec::new();
        for (old, _) in &self.old.watched {
            if let Some((new, _)) =
                self.new.watched.iter().find(|(new, _)| new.name == old.name && new.size == old.size)
            {
                shared.push([old.clone(), new.clone()]);
            }
        }
        shared
    }

    /// What each side holds where they differ, with a line for each such region.
    fn differing_elements(&mut self, regions: Vec<[Region; 2]>) -> Option<[String; 2]> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for [old, new] in regions {
            let contents = |run: &Run, region: &Region| run.machine.memory().read(region.start, region.size).ok();
            let texts = match (contents(self.old, &old), contents(self.new, &new)) {
                (Some(olds), Some(news)) => {
                    let offsets = self.differing_bytes([&old, &new], &olds, &news);
                    if offsets.is_empty() {
                        continue;
                    }
                    self.show_both([&old, &new], &offsets)
                }
                (None, None) => continue,
                (olds, news) => {
                    [olds, news].map(|bytes| if bytes.is_some() { " is kept" } else { " is freed" }.to_owned())
                }
            };
            before.push(format!("{}{}", old.name, texts[0]));
            after.push(format!("{}{}", old.name, texts[1]));
        }
        if before.is_empty() { None } else { Some([before.join("\n"), after.join("\n")]) }
    }

    fn show_both(&mut self, [old, new]: [&Region; 2], offsets: &[u64]) -> [String; 2] {
        let texts = [show_bytes(self.old, old, offsets), show_bytes(self.new, new, offsets)];
        if texts[0] != texts[1] {
            return texts;
        }
        // One byte of poison makes a whole element poison, which hides what its other bytes hold.
        let as_bytes = |run: &mut Run, region: &Region| {
            format!(" as bytes: {}", show_bytes(run, &Region { element: Type::I8, ..region.clone() }, offsets))
        };
        [as_bytes(self.old, old), as_bytes(self.new, new)]
    }

    fn differing_bytes(&mut self, regions: [&Region; 2], olds: &[Byte], news: &[Byte]) -> Vec<u64> {
        let is_allowed = |old: Byte, new: Byte| match old {
            Byte::Poison => true,
            Byte::Uninitialized => new != Byte::Poison,
            Byte::Value(_) => old == new,
        };
        let mut offsets = Vec::new();
        for (offset, (&old, &new)) in (0..).zip(olds.iter().zip(news)) {
            let is_excused = is_allowed(old, new)
                || self.holds_the_same(regions, offset, Type::PTR)
                || [Type::FLOAT, Type::DOUBLE].contains(&regions[0].element)
                    && self.holds_the_same(regions, offset, regions[0].element);
            if !is_excused {
                offsets.push(offset);
            }
        }
        offsets
    }

    /// Whether the value of a type that a byte is in has other bits on the two sides, and the same meaning.
    fn holds_the_same(&mut self, regions: [&Region; 2], offset: u64, ty: Type) -> bool {
        let load = |run: &mut Run, region: &Region| {
            let types = &run.setting.module.types;
            let at = region.start.plus(offset - offset % types.alloc_size(ty));
            let value = run.machine.memory_mut().load(types, at, ty).ok()?;
            // Plain bytes can be loaded as a pointer too, which then belongs to no allocation of its own.
            let is_number = value.as_pointer().is_some_and(|pointer| pointer == Pointer::from_address(pointer.address));
            (!is_number && !value.has_poison()).then_some(value)
        };
        load(self.old, regions[0])
            .zip(load(self.new, regions[1]))
            .is_some_and(|(old, new)| self.refines(&old, &new, ty))
    }
}

/// Whether a pointer is into the heap, and its offset in its allocation.
fn place_within(run: &Run, pointer: Pointer) -> Option<(bool, u64)> {
    match run.machine.memory().extent(pointer) {
        Some(extent) => Some((extent.owner == Owner::Heap, pointer.address.wrapping_sub(extent.start.address))),
        // One that was handed to a call may since have ended with its frame.
        None => (pointer != Pointer::from_address(pointer.address)).then_some((false, 0)),
    }
}

/// The elements that hold these bytes.
fn show_bytes(run: &mut Run, region: &Region, offsets: &[u64]) -> String {
    let size = run.setting.module.types.alloc_size(region.element);
    let mut indices: Vec<usize> = offsets.iter().map(|offset| (offset / size) as usize).collect();
    indices.dedup();
    run.show_elements(region, &indices, SHOWN_ELEMENTS)
}
