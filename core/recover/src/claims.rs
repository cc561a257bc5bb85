//! What a pass of recovery claims in its certificate.

use std::sync::Arc;

use liftlab_certificate::{Assumption, Certificate, Interface, Segment};
use liftlab_ir::{Global, Module, Set};
use liftlab_load::{Section, SectionKind};
use liftlab_passes::Context;

use crate::plan::Recovery;

/// Each hint carries the sections, so they are left out once they come to more bytes than this.
const SEGMENT_BYTES: u64 = Segment::SMALL;
/// With those, this stays below the checker's limit of 4 MiB.
const SYMBOL_BYTES: u64 = 1 << 21;

/// Each recovered function refines what it was, in the memory of the binary.
pub(crate) fn refinement(cx: &mut Context, recovery: &Recovery) {
    refinement_through(cx, recovery, |_, _| {});
}

/// The same, for a pass that changes signatures or globals, and says in an interface what the new ones stand for.
pub(crate) fn refinement_through(
    cx: &mut Context,
    recovery: &Recovery,
    describe: impl FnOnce(&Module, &mut Interface),
) {
    let Some(certificate) = &mut cx.certificate else { return };
    let mut interface = Interface {
        segments: segments(recovery),
        single_upper_half: recovery.binary.guest.abi.single_upper_half,
        ..Interface::default()
    };
    describe(cx.edit, &mut interface);
    certificate.interface = Some(Arc::new(interface));
    certificate.assumptions.push(Assumption::CalleesAreRight);

    let recovered: Set<Global> = recovery.functions().map(|function| function.global).collect();
    let others: Vec<Global> = cx.edit.functions().filter(|function| !recovered.contains(function)).collect();
    for function in others {
        waive(cx, function, "the function stays at state IR, and only its calls are adapted");
    }
    for function in recovery.functions().filter(|function| function.code.personality.is_some()) {
        waive(cx, function.global, "the function has exception handlers, to which state IR gives no meaning");
    }
}

/// Adds an assumption that only a proof needs, and so gets no remark.
pub(crate) fn assume(cx: &mut Context, assumption: Assumption) {
    cx.certify(|_, certificate| certificate.assumptions.push(assumption));
}

/// Adds to the interface that [`refinement`] has begun.
pub(crate) fn describe(cx: &mut Context, add: impl FnOnce(&Module, &mut Interface)) {
    cx.certify(|module, certificate| add(module, Arc::make_mut(certificate.interface.get_or_insert_default())));
}

/// Claims nothing of one function.
pub(crate) fn waive(cx: &mut Context, function: Global, because: &str) {
    cx.certify_apart(function, Certificate { waiver: Some(because.to_owned()), ..Certificate::default() });
}

/// The sections that the code may read: all data, and then as much code as fits, which may hold tables.
fn segments(recovery: &Recovery) -> Vec<Segment> {
    let binary = recovery.binary;
    let mut sections: Vec<_> = binary.sections.iter().filter(|section| section.size > 0).collect();
    sections.sort_by_key(|section| (section.kind == SectionKind::Code, section.size));
    let mut segments = Vec::new();
    let mut room = SEGMENT_BYTES;
    for section in sections {
        if section.size <= room {
            room -= section.size;
            segments.push(segment(recovery, section));
        }
    }
    segments
}

/// A variable's initializer is held against its section, so that is needed however large it is. A hint has the
/// initializer anyway, and gets only the large sections that its own variables lie in.
pub(crate) fn add_segments_of_symbols(recovery: &Recovery, interface: &mut Interface) {
    let mut room = SYMBOL_BYTES;
    for section in recovery.binary.sections.iter().filter(|section| section.kind != SectionKind::Code) {
        let bare = Segment::new(section.address, section.size, &[]);
        let is_there = interface.segments.iter().any(|it| it.address == section.address);
        if !is_there && section.size <= room && interface.symbols.iter().any(|symbol| symbol.overlaps(&bare)) {
            room -= section.size;
            interface.segments.push(segment(recovery, section));
        }
    }
}

fn segment(recovery: &Recovery, section: &Section) -> Segment {
    Segment {
        is_constant: section.kind != SectionKind::Data,
        pointers: pointers_in(recovery, section),
        ..Segment::new(section.address, section.size, &section.bytes)
    }
}

/// The words of a section that hold an address. A label inside a function is only ever a case of a `switch`, and so is
/// a number like those.
fn pointers_in(recovery: &Recovery, section: &Section) -> Vec<u64> {
    let binary = recovery.binary;
    let is_label = |address| {
        binary.is_code(address) && binary.function_at(address).is_none() && binary.symbols_at(address).is_empty()
    };
    let words = binary.data_relocations.range(section.address..section.end());
    let pointers = words.filter(|(at, word)| {
        word.minus.is_none() && !is_label(word.to.target) && !recovery.summaries.numbers.in_data.contains(at)
    });
    pointers.map(|(&at, _)| at).collect()
}
