//! A step that the user makes by hand, or that another compiler has made.
//!
//! The edited text is read as a new module. Its instructions inherit the provenance of those that they face in the
//! diff, so a line can still be followed across the edit.

use std::ops::Range;

use liftlab_ir::{LineContent, Numbering, Printer};

use crate::history::{History, Part, PartId, State};
use crate::protocol::{Layout, Outcome, Place, Remark};
use crate::view::{Comparison, Kinship, Listing};
use crate::{Error, Input, passes, program};

/// The module with the numbers that its values have in the view, and the part of that text that is one function.
fn text_around(history: &mut History, id: PartId, function: Option<&str>) -> Result<(String, Range<usize>), Error> {
    let module = history.module_at(id)?;
    let function = function.map(|name| passes::require_function(module, name)).transpose()?;
    let printed = Printer::new(module, Numbering::Stable).with_tokens().module();
    let line = |subject| printed.lines.iter().find(|line| line.subject == subject).map(|line| line.range.clone());
    let ends = function.and_then(|function| line(LineContent::Global(function)).zip(line(LineContent::End(function))));
    let range = ends.map_or(0..printed.text.len(), |(first, last)| first.start..last.end);
    Ok((printed.text, range))
}

/// What an edit of a function, or of the whole module, replaces.
pub(super) fn text_of(history: &mut History, place: Place, function: Option<&str>) -> Result<String, Error> {
    let (text, range) = text_around(history, history.resolve(place), function)?;
    Ok(text[range].to_owned())
}

pub(super) fn read(history: &mut History, from: Place, function: Option<&str>, text: &str) -> Result<Part, Error> {
    let old = history.seek(history.resolve(from))?.id;
    let (mut whole, range) = text_around(history, history.resolve(from), function)?;
    let first_line = whole[..range.start].matches('\n').count();
    whole.replace_range(range, text);
    let (module, remarks) = program::read_module(&Input::new("edit", whole)?)
        .map_err(|error| error.within(first_line..first_line + text.lines().count() + 1))?;

    let new = history.begin_timeline(module);
    let [before, after] = [old, new].map(|id| Listing::of_timeline(history.timeline(id), None));
    let faced = Comparison::new(Some(before), after, Layout::SideBySide, Kinship::Any);
    let inherited = faced.counterparts().map(|(heir, inst)| (heir, history.timeline(old).heritage(inst))).collect();
    history.timeline_mut(new).inherited = inherited;
    Ok(Part::new("edit", remarks, State::Module { timeline: new }))
}

/// Names an edit after the pass in a log's heading, and gives it a remark for each function that it has changed.
pub(super) fn credit(history: &mut History, from: Place, mut part: Part, heading: &str) -> Result<Part, Error> {
    let State::Module { timeline } = part.state else { return Ok(part) };
    let old = history.seek(history.resolve(from))?.id;
    let [before, after] = [old, timeline].map(|id| history.timeline(id).editor.module());
    part.title = liftlab_input::log::pass_of(heading).to_owned();
    for function in passes::changed_functions(before, after) {
        let remark = Remark::new(&part.title, Outcome::Applied, "the step is from the compiler's log");
        part.remarks.push(Remark { function: Some(function), ..remark });
    }
    Ok(part)
}
