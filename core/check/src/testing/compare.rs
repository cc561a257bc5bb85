//! Whether a target's run refines a source's, and in words how it does not.

use liftlab_exec::{Byte, Datum, Memory, Owner, Pointer, Provenance, Stream};
use liftlab_ir::{ConstData, Int, ModRef, Module, Type};

use super::input::{show_address, show_bits, show_byte};
use super::observe::{Ending, Observation};
use super::stage::SeenCall;
use crate::symbolic::leaves;

/// What each side does, as words that can follow "it".
#[derive(Clone)]
pub(crate) struct Difference {
    pub source: String,
    pub target: String,
    /// How many observable calls came before it.
    pub calls: usize,
}

/// What a pointer points to, in terms that both machines share.
#[derive(PartialEq)]
enum Pointee {
    Named(String, u64),
    /// On the stack or the heap, where the address is anybody's choice.
    Anonymous,
    Nothing,
}

/// One side's memory at some moment.
struct View<'a> {
    seen: &'a Observation<'a>,
    memory: Memory,
}

pub(super) fn difference(source: &Observation, target: &Observation) -> Option<Difference> {
    let views = |old: &Memory, new: &Memory| {
        [(source, old), (target, new)].map(|(seen, memory)| View { seen, memory: memory.clone() })
    };
    let mut last = views(source.machine.memory(), target.machine.memory());
    let found = |calls: usize, [old, new]: [String; 2]| Some(Difference { source: old, target: new, calls });
    let (old_calls, new_calls) = (&source.record.calls, &target.record.calls);
    for (index, (old, new)) in old_calls.iter().zip(new_calls).enumerate() {
        let mut then = old.memory.as_ref().zip(new.memory.as_ref()).map(|(old, new)| views(old, new));
        let now = then.as_ref().unwrap_or(&last);
        let are_alike = old.arguments.len() == new.arguments.len()
            && old.arguments.iter().zip(&new.arguments).all(|(a, b)| refines(now, &a.0, &b.0));
        if old.callee != new.callee || !are_alike {
            return found(index, [now[0].show_call(old), now[1].show_call(new)]);
        }
        let pairs = old.arguments.iter().zip(&new.arguments).enumerate();
        let readable = pairs.filter(|(index, _)| old.rights.through(*index).contains(ModRef::READ));
        let arguments = readable.filter_map(|(_, (a, b))| a.0.as_pointer().zip(b.0.as_pointer()));
        if let Some(bytes) = then.as_mut().and_then(|then| memory_difference(then, arguments.collect())) {
            return found(index, bytes.map(|byte| format!("calls {} with {byte}", old.callee)));
        }
    }
    let count = old_calls.len().min(new_calls.len());
    // A target that is only slow may yet do all the rest.
    if target.ending == Ending::Running && new_calls.len() == count {
        return None;
    }
    let next =
        |view: &View| view.seen.record.calls.get(count).map_or_else(|| view.show_ending(), |call| view.show_call(call));
    let ends_alike = match (&source.ending, &target.ending) {
        (Ending::Returned(old), Ending::Returned(new)) => refines(&last, old, new),
        (old, new) => old == new,
    };
    if old_calls.len() != new_calls.len() || !ends_alike {
        return found(count, [next(&last[0]), next(&last[1])]);
    }
    for stream in [Stream::Output, Stream::Error] {
        let [old, new] = [source, target].map(|seen| seen.machine.output(stream));
        if old != new {
            let start = old.iter().zip(new).take_while(|(a, b)| a == b).count().saturating_sub(16);
            let show =
                |text: &[u8]| format!("prints {:?}", String::from_utf8_lossy(&text[start..text.len().min(start + 64)]));
            return found(count, [show(old), show(new)]);
        }
    }
    let bytes = matches!(source.ending, Ending::Returned(_)).then(|| memory_difference(&mut last, Vec::new()))??;
    found(count, bytes.map(|byte| format!("leaves {byte}")))
}

pub(super) fn show_result(seen: &Observation, result: &(Datum, Type)) -> String {
    View { seen, memory: seen.machine.memory().clone() }.show(result)
}

/// The reader limits how deep types nest.
fn refines(views: &[View; 2], source: &Datum, target: &Datum) -> bool {
    match (source, target) {
        (Datum::Poison, _) => true,
        (_, new) if views[1].is_own_address(new) => true,
        (Datum::Aggregate(old), Datum::Aggregate(new)) => {
            old.iter().zip(new).all(|(old, new)| refines(views, old, new))
        }
        (&Datum::Pointer(old), &Datum::Pointer(new)) => {
            // Equal texts may be one constant or two, but different ones are never the same.
            if let Some((old, new)) = views[0].text_at(old).zip(views[1].text_at(new))
                && old.iter().zip(new).any(|(a, b)| a != b)
            {
                return false;
            }
            let is_made_up = old.provenance == Provenance::EXPOSED || new.provenance == Provenance::EXPOSED;
            let pointees = [views[0].pointee(old), views[1].pointee(new)];
            let is_unplaced = pointees == [Pointee::Nothing, Pointee::Nothing];
            pointees.contains(&Pointee::Anonymous)
                || (is_made_up && old.address == new.address)
                || (pointees[0] == pointees[1] && !is_unplaced)
        }
        _ => source == target,
    }
}

/// The first byte that is not refined, in the input's regions or behind the pairs of pointers.
fn memory_difference(views: &mut [View; 2], arguments: Vec<(Pointer, Pointer)>) -> Option<[String; 2]> {
    let [source, target] = [views[0].seen, views[1].seen];
    let regions =
        (0..source.starts.len()).map(|index| (source.input.name(index), source.starts[index], target.starts[index]));
    let is_local = |&(old, new): &(Pointer, Pointer)| {
        views[0].pointee(old) == Pointee::Anonymous && views[1].pointee(new) == Pointee::Anonymous
    };
    let locals: Vec<_> =
        arguments.into_iter().filter(is_local).map(|(old, new)| ("what it is passed".to_owned(), old, new)).collect();
    for (name, old, new) in regions.chain(locals) {
        let Some((before, after)) =
            views[0].bytes_from(old).zip(views[1].bytes_from(new)).filter(|(old, new)| old != new)
        else {
            continue;
        };
        let vacated = target.terms.vacated(target.subject.module, &name);
        for (offset, (&a, &b)) in (0..).zip(before.iter().zip(&after)) {
            let differs = matches!(a, Byte::Value(_)) && a != b && !vacated.iter().any(|range| range.contains(&offset));
            if differs && !is_in_same_pointer(views, [old, new], offset) {
                return Some([a, b].map(|byte| format!("{} at offset {offset} of {name}", show_byte(byte))));
            }
        }
    }
    None
}

/// Whether a byte belongs to a stored pointer that differs only because the machines have placed things differently.
fn is_in_same_pointer(views: &mut [View; 2], starts: [Pointer; 2], offset: u64) -> bool {
    let size = u64::from(views[0].module().layout().pointer_bits(0) / 8);
    (offset.saturating_sub(size - 1)..=offset).any(|at| {
        let [old, new] = [0, 1].map(|side| {
            let types = &views[side].module().types;
            views[side].memory.load(types, starts[side].plus(at), Type::PTR).ok()
        });
        old.zip(new).is_some_and(|(old, new)| old != Datum::Poison && refines(views, &old, &new))
    })
}

impl<'a> View<'a> {
    fn module(&self) -> &'a Module {
        self.seen.subject.module
    }

    /// On narrowed terms, whether this is an address that the machine has chosen, even if it is kept as a number.
    fn is_own_address(&self, datum: &Datum) -> bool {
        let word = datum.as_bits().filter(|bits| bits.width() == self.module().layout().pointer_bits(0));
        let address = word.map(Int::low_u64).or(datum.as_pointer().map(|pointer| pointer.address));
        self.seen.terms.is_narrowed && address.is_some_and(|address| self.memory.has_chosen(address))
    }

    fn pointee(&self, pointer: Pointer) -> Pointee {
        let Some(extent) = self.memory.extent(pointer) else {
            return if pointer.provenance == Provenance::EXPOSED { Pointee::Nothing } else { Pointee::Anonymous };
        };
        let name = match extent.owner {
            Owner::Global(global) if self.module().global(global).unnamed_addr != Some("unnamed_addr") => {
                Some(self.module().show(global))
            }
            Owner::Host => self
                .seen
                .starts
                .iter()
                .position(|&start| start == extent.start)
                .map(|index| self.seen.input.name(index)),
            _ => None,
        };
        name.map_or(Pointee::Anonymous, |name| Pointee::Named(name, pointer.address.wrapping_sub(extent.start.address)))
    }

    /// The rest of the constant string that a pointer points into, up to its end.
    fn text_at(&self, pointer: Pointer) -> Option<&'a [u8]> {
        let (module, extent) = (self.module(), self.memory.extent(pointer)?);
        let Owner::Global(global) = extent.owner else { return None };
        let ConstData::Bytes(bytes) = module.as_constant(module.global(global).constant_contents()?)? else {
            return None;
        };
        let rest = bytes.get(usize::try_from(pointer.address.checked_sub(extent.start.address)?).ok()?..)?;
        rest.split_inclusive(|&byte| byte == 0).next().filter(|_| !self.seen.terms.is_narrowed)
    }

    fn bytes_from(&self, pointer: Pointer) -> Option<Vec<Byte>> {
        let extent = self.memory.extent(pointer)?;
        self.memory.read(pointer, extent.size.checked_sub(pointer.address.wrapping_sub(extent.start.address))?).ok()
    }

    fn show(&self, (datum, ty): &(Datum, Type)) -> String {
        let (mut scalars, mut pending) = (Vec::new(), vec![datum]);
        while let Some(datum) = pending.pop() {
            match datum {
                Datum::Aggregate(members) => pending.extend(members.iter().rev()),
                scalar => scalars.push(scalar),
            }
        }
        let show = |(scalar, leaf): (&Datum, crate::symbolic::Leaf)| match *scalar {
            Datum::Bits(ref bits) => show_bits(bits, leaf),
            Datum::Pointer(pointer) => match self.pointee(pointer) {
                Pointee::Named(name, offset) => show_address(&name, offset),
                Pointee::Anonymous if let Some(text) = self.text_at(pointer) => {
                    format!("a pointer to \"{}\"", text.strip_suffix(&[0]).unwrap_or(text).escape_ascii())
                }
                Pointee::Anonymous => "a pointer to memory of its own".to_owned(),
                Pointee::Nothing => show_bits(&Int::new(64, pointer.address), leaf),
            },
            _ => "poison".to_owned(),
        };
        let each: Vec<String> =
            scalars.into_iter().zip(leaves(self.module(), *ty).unwrap_or_default()).map(show).collect();
        if let [only] = &each[..] { only.clone() } else { format!("{{{}}}", each.join(", ")) }
    }

    fn show_call(&self, call: &SeenCall) -> String {
        format!(
            "calls {}({})",
            call.callee,
            call.arguments.iter().map(|argument| self.show(argument)).collect::<Vec<_>>().join(", ")
        )
    }

    fn show_ending(&self) -> String {
        match (&self.seen.ending, self.module().result_type(self.seen.subject.function)) {
            (Ending::Returned(_), Type::VOID) => "returns".to_owned(),
            (Ending::Returned(result), ty) => format!("returns {}", self.show(&(result.clone(), ty))),
            (Ending::Undefined(words) | Ending::Stopped(words), _) => words.clone(),
            (Ending::Endless, _) => "never ends: it comes back to a state that it was in".to_owned(),
            (Ending::Running | Ending::Unknown, _) => {
                format!("is still running after {} steps", self.seen.machine.steps())
            }
        }
    }
}
