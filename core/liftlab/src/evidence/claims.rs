//! What a trace's steps claim, and the verdicts on that. They are computed anew each time, and never stored.

use std::ops::Range;

use liftlab_crellvm::Hint;
use liftlab_ir::{Global, Linkage, Module, Numbering, Printer};
use liftlab_load::Binary;

use super::hints::{Detail, HintFiles, write_hints};
use crate::format::Action;
use crate::history::{History, PartId, State};
use crate::passes::excerpt;
use crate::protocol::{Claim, Judgement, Outcome, Place, Subject, Verdict};
use crate::segments::segments_for_jobs;
use crate::{Error, passes};

/// What each of some parts claims about one function or about all, with the part's title.
pub(crate) fn titled_claims(
    history: &mut History,
    parts: Vec<PartId>,
    function: Option<&str>,
) -> Result<Vec<(String, Claim)>, Error> {
    let mut all = Vec::new();
    for id in parts {
        let title = history.part(id).title.clone();
        let claims = if history.replaces_a_recovery(id.step) {
            vec![not_applicable("", "The step assumes what the binary does not say, so it claims no refinement.")]
        } else if history.previous(id).is_some() && !history.part(id).is_idle() && !changes_ir(history, id) {
            vec![not_applicable("", "There is no IR before this stage.")]
        } else {
            claims(history, id, function, 0..usize::MAX)?
        };
        for mut claim in claims {
            // An edit by hand makes its claim about all that was edited, whichever function is asked for.
            if let (Claim::Bare { function: about, .. }, Some(name)) = (&mut claim, function)
                && about.get_or_insert_with(|| name.to_owned()).trim_start_matches('@') != name.trim_start_matches('@')
            {
                continue;
            }
            if let (Claim::Hinted { .. }, Some(name), Some((_, hint))) = (&claim, function, given_hint(history, id))
                && hint.function.trim_start_matches('@') != name.trim_start_matches('@')
            {
                continue;
            }
            all.push((title.clone(), claim));
        }
    }
    Ok(all)
}

fn not_applicable(function: &str, why: &str) -> Claim {
    Claim::Settled(Box::new(Judgement::new(function, Verdict::NotApplicable, why)))
}

/// Whether a part turns IR into other IR, and not as a guess that the user has chosen. No other part
/// claims a refinement.
fn changes_ir(history: &History, id: PartId) -> bool {
    let is_edit = !matches!(history.part(id).state, State::Stage) && !history.part(id).is_idle();
    is_edit
        && !history.replaces_a_recovery(id.step)
        && history.step(id.step).is_ir()
        && history.previous(id).is_some_and(|previous| history.step(previous.step).is_ir())
}

pub(crate) fn claiming_parts(history: &History, step: usize) -> Vec<usize> {
    (0..history.step(step).parts.len()).filter(|&part| changes_ir(history, PartId { step, part })).collect()
}

/// One claim of any part. It leaves the module where it was, since a view may be describing it.
#[inline(never)]
pub(crate) fn claim_at(
    history: &mut History,
    id: PartId,
    function: Option<&str>,
    index: usize,
) -> Result<Option<Claim>, Error> {
    history.require(id.into())?;
    let claims = claims(history, id, function, index..index.saturating_add(1));
    seek_what_is_shown(history)?;
    Ok(claims?.pop())
}

pub(super) fn seek_what_is_shown(history: &mut History) -> Result<(), Error> {
    let shown = history.resolve(history.place());
    if matches!(history.part(shown).state, State::Module { .. } | State::Edit(_)) {
        history.seek(shown)?;
    }
    Ok(())
}

/// A range of the claims that a part makes about one function, or about all.
pub(crate) fn claims(
    history: &mut History,
    id: PartId,
    function: Option<&str>,
    range: Range<usize>,
) -> Result<Vec<Claim>, Error> {
    let Some(previous) = history.previous(id).filter(|_| changes_ir(history, id)) else { return Ok(Vec::new()) };
    if !history.part(id).certificates().is_empty() {
        return hinted_claims(history, id, function, range);
    }
    if let (Action::Edit { by: Some(heading), .. }, State::Module { .. }) =
        (&history.step(id.step).action, &history.part(id).state)
    {
        let is_across_functions = liftlab_input::log::is_across_functions(heading);
        return logged_claims(history, [previous, id], is_across_functions, function, range);
    }
    if let Some((text, hint)) = given_hint(history, id) {
        let all = claims_with_hint(history, [previous, id], text, &hint.function)?;
        return Ok(all.into_iter().take(range.end).skip(range.start).collect());
    }
    if !range.contains(&0) {
        return Ok(Vec::new());
    }
    let is_recovery = history.step(id.step).action.recovers();
    // Recovery certifies each function that it rewrites, so this part has only removed what nothing uses.
    if is_recovery && matches!(history.part(id).state, State::Edit(_)) {
        return Ok(Vec::new());
    }
    // A record's remarks come from a link, so they must not excuse a pass from its check.
    let premises = history.part(id).remarks.iter().filter(|remark| is_recovery && remark.outcome == Outcome::Premise);
    let premises: Vec<&str> = premises.map(|remark| remark.message.as_str()).collect();
    if !premises.is_empty() {
        let why =
            format!("A recorded step has no certificate; run it again to check it. It assumes: {}", premises.join(" "));
        return Ok(vec![Claim::Settled(Box::new(Judgement::new("", Verdict::Unknown, &why)))]);
    }
    let function = match (&history.step(id.step).action, &history.part(id).state) {
        // An edit that was run here has touched what it says, and is as good as its effect on that.
        (Action::Edit { function: edited, .. }, State::Module { .. }) => edited.clone(),
        _ if let Some(name) = function => {
            let before = excerpt_at(history, previous, name);
            if before.is_some() && before == excerpt_at(history, id, name) {
                return Ok(Vec::new());
            }
            Some(name.to_owned())
        }
        _ => None,
    };
    if let Some(name) = &function
        && history.module_at(id).is_ok_and(|module| passes::find_function(module, name).is_none())
    {
        let why = format!("The step removes or renames @{name}, so there is nothing to hold against it.");
        return Ok(vec![Claim::Settled(Box::new(Judgement::new(name, Verdict::Unknown, &why)))]);
    }
    let (source, target) = match history.part(id).state {
        State::Recorded { .. } => (history.text_at(previous)?, history.text_at(id)?),
        // Without a hint, values correspond by name, so they keep their numbers.
        _ => (stable_text(history, previous)?, stable_text(history, id)?),
    };
    Ok(vec![Claim::Bare { source, target, function }])
}

/// The hint that came with an edit, as text and as it is read. It is from a link, so it may not waive the check.
pub(super) fn given_hint(history: &History, id: PartId) -> Option<(String, Hint)> {
    let Action::Edit { hint: Some(text), .. } = &history.step(id.step).action else { return None };
    let hint = liftlab_crellvm::read_hint(text).ok()?;
    let is_usable = hint.certificate.waiver.is_none() && matches!(history.part(id).state, State::Module { .. });
    if is_usable { Some((text.clone(), hint)) } else { None }
}

/// An edit claims as much with a hint as without. The hint is about one function.
fn claims_with_hint(
    history: &mut History,
    parts: [PartId; 2],
    hint: String,
    hinted: &str,
) -> Result<Vec<Claim>, Error> {
    let (source, target) = (stable_text(history, parts[0])?, stable_text(history, parts[1])?);
    let bare = |function: Option<String>| Claim::Bare { source: source.clone(), target: target.clone(), function };
    let timelines = [history.seek(parts[0])?.id, history.seek(parts[1])?.id];
    let [before, after] = timelines.map(|id| history.timeline(id).editor.module());
    let mut claims = vec![Claim::Hinted { source: source.clone(), target: target.clone(), hint }];
    if exports(before) == exports(after) {
        let others =
            passes::changed_functions(before, after).into_iter().filter(|name| name != hinted.trim_start_matches('@'));
        claims.extend(others.map(Some).map(bare));
    } else {
        claims.push(bare(None));
    }
    Ok(claims)
}

/// What other modules can tell of this one without calling it.
fn exports(module: &Module) -> (String, Vec<(Linkage, bool)>) {
    let named: Vec<Global> =
        module.globals().iter().copied().filter(|&it| !module.global(it).linkage.is_local()).collect();
    let text = Printer::new(module, Numbering::Stable).declaring(named.iter().copied().collect()).excerpt(&named).text;
    (text, named.iter().map(|&global| (module.global(global).linkage, module.has_body(global))).collect())
}

/// A pass in a compiler's log makes a claim about each function that it has changed.
fn logged_claims(
    history: &mut History,
    parts: [PartId; 2],
    is_across_functions: bool,
    function: Option<&str>,
    range: Range<usize>,
) -> Result<Vec<Claim>, Error> {
    let timelines = [history.seek(parts[0])?.id, history.seek(parts[1])?.id];
    let [before, after] = timelines.map(|id| history.timeline(id).editor.module());
    let names = match function {
        None => after.functions().map(|function| passes::function_name(after, function)).collect(),
        Some(name) => vec![name.trim_start_matches('@').to_owned()],
    };
    // What a function calls is a part of it here, since a callee that only this module knows may get no claim of its own.
    let changed = passes::changed_functions(before, after);
    let is_affected =
        |name: &String| matches!((excerpt(before, name), excerpt(after, name)), (Ok(old), Ok(new)) if old != new);
    let names =
        names.into_iter().filter(|name| if is_across_functions { is_affected(name) } else { changed.contains(name) });
    let mut claims = Vec::new();
    for name in names.take(range.end).skip(range.start) {
        let linkage = before.global(passes::require_function(before, &name)?).linkage;
        claims.push(if is_across_functions && matches!(linkage, Linkage::Internal | Linkage::Private) {
            let why =
                "The pass knows all its callers, and may rely on what they pass. Only they must keep their behaviour.";
            not_applicable(&name, why)
        } else {
            Claim::Bare { source: excerpt(before, &name)?, target: excerpt(after, &name)?, function: Some(name) }
        });
    }
    Ok(claims)
}

/// A function with all that it refers to. If two parts have the same, what is between them has left it alone.
pub(crate) fn excerpt_at(history: &mut History, id: PartId, function: &str) -> Option<String> {
    excerpt(history.module_at(id).ok()?, function).ok()
}

pub(super) fn stable_text(history: &mut History, id: PartId) -> Result<String, Error> {
    Ok(Printer::new(history.module_at(id)?, Numbering::Stable).module().text)
}

pub(crate) fn subject_at(
    history: &mut History,
    binary: Option<&Binary>,
    place: Place,
    function: &str,
) -> Result<Subject, Error> {
    history.require(place)?;
    let module = excerpt(history.module_after(place)?, function)?;
    Ok(Subject { module, function: function.to_owned(), segments: segments_for_jobs(binary) })
}

fn hinted_claims(
    history: &mut History,
    id: PartId,
    function: Option<&str>,
    range: Range<usize>,
) -> Result<Vec<Claim>, Error> {
    let range = match function {
        None => range,
        Some(_) if !range.contains(&0) => 0..0,
        Some(name) => {
            let chosen = passes::find_function(history.module_at(id)?, name);
            let index = history.part(id).certificates().iter().position(|&(function, _)| Some(function) == chosen);
            index.map_or(0..0, |index| index..index + 1)
        }
    };
    let claim = |HintFiles { source, target, hint, .. }| Claim::Hinted { source, target, hint };
    Ok(write_hints(history, id, range, Detail::Nothing)?.into_iter().map(claim).collect())
}
