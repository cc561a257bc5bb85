//! A source, a target and a hint, which make a trace of one step.

use liftlab::protocol::{Command, Content};
use serde::{Deserialize, Serialize};

use super::Playground;
use crate::state::Notice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Source,
    Target,
    Hint,
}

/// What a slot holds. A file stands in front of the text, which is back when the file is taken out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SlotContent {
    pub text: String,
    pub file: Option<(String, Content)>,
}

impl Slot {
    pub const ALL: [Slot; 3] = [Slot::Source, Slot::Target, Slot::Hint];

    pub fn label(self) -> &'static str {
        match self {
            Slot::Source => "Source",
            Slot::Target => "Target",
            Slot::Hint => "Hint",
        }
    }

    /// Its name on the desk.
    pub fn name(self) -> String {
        format!("check/{}", self.label())
    }

    /// The slot that a file's name speaks for, as those of downloaded hints do.
    fn of_name(name: &str) -> Option<Slot> {
        let has = |word: &str| name.split(['.', '-', '_']).any(|part| part.eq_ignore_ascii_case(word));
        let words = [("json", Slot::Hint), ("tgt", Slot::Target), ("target", Slot::Target), ("src", Slot::Source)];
        words.into_iter().find(|(word, _)| has(word)).map(|(_, slot)| slot)
    }
}

impl SlotContent {
    /// As the command takes it.
    pub fn input(&self, slot: Slot) -> Option<(String, Content)> {
        let typed = || (slot.label().to_lowercase(), Content::Text(self.text.clone()));
        self.file.clone().or_else(|| (!self.text.trim().is_empty()).then(typed))
    }
}

impl Playground {
    /// Makes a trace of what the slots hold. They keep it in that trace too, for another try.
    pub fn open_pair(&self) {
        let contents = Slot::ALL.map(|slot| (slot, self.engine.desk().get::<SlotContent>(&slot.name())));
        let [Some(source), target, hint] = contents.each_ref().map(|(slot, content)| content.input(*slot)) else {
            return;
        };
        self.spawn(async move |playground| {
            match playground.open_own(Command::OpenPair { source, target, hint }).await {
                Ok(()) => {
                    contents.iter().for_each(|(slot, content)| playground.engine.desk().keep(&slot.name(), content))
                }
                Err(Some(problem)) => playground.notify(Notice::new("This cannot be opened", problem.message)),
                Err(None) => {}
            }
        });
    }

    /// Puts files into their slots: one file into the slot that it was given to, and others by their names or in turn.
    pub fn give_to_pair(&self, files: Vec<web_sys::File>, chosen: Option<Slot>) {
        let (desk, chosen) = (self.engine.desk(), chosen.filter(|_| files.len() == 1));
        self.dismiss_notice();
        self.spawn(async move |playground| {
            for file in files {
                let Some(content) = playground.read(&file).await else { continue };
                let has_source = desk.get::<SlotContent>(&Slot::Source.name()).input(Slot::Source).is_some();
                let next = if has_source { Slot::Target } else { Slot::Source };
                let name = chosen.or(Slot::of_name(&file.name())).unwrap_or(next).name();
                desk.keep(&name, &SlotContent { file: Some((file.name(), content)), ..desk.get(&name) });
            }
        });
    }
}
