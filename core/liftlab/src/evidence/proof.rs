//! A step's certificate and its verdict, in the words of the view.

use liftlab_certificate::{Fact, Pair, Reordering, Term, name_of};
use liftlab_ir::{Map, Value};

use super::claims::{given_hint, seek_what_is_shown, stable_text};
use super::hints::{Detail, HintFiles, read_back, write_hints};
use crate::history::{History, PartId};
use crate::protocol::{Invariant, Judgement, Place, ProofView};
use crate::{Error, by_rules, passes};

/// How many facts are listed that are about no block. The hint has all.
const LISTED_FACTS: usize = 200;

/// How many lines of a function are shown with their assertions.
const SHOWN_LINES: usize = 300;

/// The hint of a part for a function, or for the first that it changed.
fn hint_for(
    history: &mut History,
    [previous, id]: [PartId; 2],
    function: Option<&str>,
) -> Result<Option<HintFiles>, Error> {
    if let Some((text, _)) = given_hint(history, id) {
        return Ok(Some(HintFiles::new(
            String::new(),
            stable_text(history, previous)?,
            stable_text(history, id)?,
            text,
        )));
    }
    if history.part(id).certificates().is_empty() {
        return Ok(None);
    }
    let module = history.module_at(id)?;
    let chosen = function.map(|name| passes::find_function(module, name));
    let is_chosen = |entry: &(_, _)| chosen.is_none_or(|chosen| chosen == Some(entry.0));
    let Some(index) = history.part(id).certificates().iter().position(is_chosen) else { return Ok(None) };
    Ok(write_hints(history, id, index..index + 1, Detail::Commands)?.pop())
}

/// The hint of the part at a place, in words.
#[inline(never)]
pub(crate) fn proof(history: &mut History, place: Place, function: Option<&str>) -> Result<Option<ProofView>, Error> {
    let id = history.resolve(place);
    let Some(previous) = history.previous(id) else { return Ok(None) };
    let Some(files) = hint_for(history, [previous, id], function)? else { return Ok(None) };
    let hint = liftlab_crellvm::read_hint(&files.hint)
        .map_err(|fault| Error::request(format!("the hint cannot be read {fault}")))?;
    let certificate = &hint.certificate;

    let words = words(history, [previous, id], &hint.function)?;
    let (source, target) = (read_back(&files.source)?, read_back(&files.target)?);
    let invariant = |pair: &Pair| Invariant {
        before: words.name(&pair.source),
        after: words.name(&pair.target),
        trips: pair.source_trips,
        facts: pair.facts.iter().map(|fact| words.fact(fact)).collect(),
    };
    let unrolled = certificate
        .unrolled
        .iter()
        .map(|gone| format!("the old loop {} makes at most {} trips", words.name(&gone.header), gone.trips));
    let replaced = certificate
        .replaced
        .iter()
        .map(|(old, new)| words.fact(&Fact::Refines(Term::Source(old.clone()), new.clone())));
    let facts = unrolled.chain(certificate.anywhere.iter().map(|fact| words.fact(fact))).chain(replaced);
    let stages = certificate.stages.iter().map(|stage| &stage.certificate).chain([certificate]);
    let order = stages.flat_map(|stage| &stage.reordered).flat_map(Reordering::show);
    Ok(Some(ProofView {
        order: order.take(LISTED_FACTS).map(|line| words.sentence(&line)).collect(),
        invariants: certificate.pairs.iter().map(invariant).collect(),
        facts: facts.take(LISTED_FACTS).collect(),
        sheet: by_rules::sheet(&source, &target, &hint, SHOWN_LINES, &|text| words.sentence(text)),
        hint: files.hint,
    }))
}

/// The checker has read a hint's files, where `%39` is `%tmp39`.
#[inline(never)]
pub(crate) fn reword(history: &mut History, id: PartId, mut judgement: Judgement) -> Result<Judgement, Error> {
    history.require(id.into())?;
    let Some(previous) = history.previous(id).filter(|_| !history.part(id).certificates().is_empty()) else {
        return Ok(judgement);
    };
    let words = words(history, [previous, id], &judgement.name)?;
    seek_what_is_shown(history)?;

    let mut texts = vec![&mut judgement.summary];
    texts.extend(&mut judgement.obstacle);
    texts.extend(&mut judgement.rests_on);
    if let Some(found) = &mut judgement.counterexample {
        texts.extend(found.input.iter_mut().chain([&mut found.source, &mut found.target]));
    }
    for text in texts {
        *text = words.sentence(text);
    }
    Ok(judgement)
}

fn words(history: &mut History, parts: [PartId; 2], function: &str) -> Result<Words, Error> {
    let mut words = Words(Map::default());
    for part in parts {
        let module = history.module_at(part)?;
        let is_named = |&value: &Value| module.name(value).is_some();
        let locals = passes::find_function(module, function).into_iter().flat_map(|function| module.locals(function));
        words.0.extend(locals.filter(is_named).map(|value| (name_of(module, value), module.show(value))));
    }
    Ok(words)
}

/// Has the name in the view for each name in a hint, which invents some.
struct Words(Map<String, String>);

impl Words {
    fn name(&self, name: &str) -> String {
        self.0.get(name).map_or(name, String::as_str).to_owned()
    }

    fn sentence(&self, text: &str) -> String {
        let mut pieces = text.split('%');
        let mut reworded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_of_name = |c: char| c.is_ascii_alphanumeric() || "_.$-".contains(c);
            let word = piece.split(|c| !is_of_name(c)).next().unwrap_or_default();
            // A full stop after a name ends the sentence.
            let word = word.trim_end_matches('.');
            reworded += &self.name(&format!("%{word}"));
            reworded += &piece[word.len()..];
        }
        reworded
    }

    fn fact(&self, fact: &Fact) -> String {
        fact.show(&|name| self.name(name))
    }
}
