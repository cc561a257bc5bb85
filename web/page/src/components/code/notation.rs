//! The switch between IR and C, with the verdict on the C.

use liftlab::protocol::{Command, Judgement, Notation};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::components::widgets::{Segments, VerdictBadge};
use crate::playground::use_playground;
use crate::questions::use_settled_for;
use crate::state::Topic;
use crate::verdicts::Standing;

const NOTATIONS: [Notation; 2] = [Notation::Ir, Notation::C];
/// A step that is only passed through is not checked.
const PAUSE_MS: u32 = 250;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub notation: Notation,
    pub topic: Topic,
    /// Whether the verdict would be about what is shown: all of the step's edits are made.
    pub is_checked: bool,
}

#[component]
pub fn NotationSwitch(Props { notation, topic, is_checked }: &Props) -> Html {
    let playground = use_playground();
    let subject = (*notation == Notation::C && *is_checked).then(|| topic.clone());
    let judgement = use_judgement(&subject);
    let standing = judgement.as_ref().map_or(Standing::Pending, |judgement| Standing::Judged(judgement.verdict));
    let onchange =
        Callback::from(move |index: usize| playground.perform(Command::Notation { notation: NOTATIONS[index] }));
    html! {
        <div class="notation">
            if subject.is_some() {
                <span class="c-verdict" title={explanation(judgement.as_ref())}>
                    <VerdictBadge standing={Some(standing)} />
                    <span class="c-verdict-word">{judgement.as_ref().map_or("checking", |judgement| judgement.verdict.word())}</span>
                </span>
            }
            <Segments label="Notation" choices={&["IR", "C"][..]} chosen={usize::from(*notation == Notation::C)} {onchange} />
        </div>
    }
}

/// `None` until there is a verdict on this very subject.
#[hook]
fn use_judgement(subject: &Option<Topic>) -> Option<Judgement> {
    let playground = use_playground();
    let known = use_state(|| None::<(Topic, Judgement)>);
    let settled = use_settled_for(subject, PAUSE_MS);
    // The session answers about what it shows, so it is asked only while that is the settled subject.
    let wanted = settled.filter(|settled| Some(settled) == subject.as_ref());
    let setter = known.setter();
    use_effect_with(wanted, move |wanted| {
        let is_latest = std::rc::Rc::new(());
        let watch = std::rc::Rc::downgrade(&is_latest);
        if let Some(topic) = wanted.clone() {
            spawn_local(async move {
                let judgement = playground.judge_c().await;
                if watch.upgrade().is_some() {
                    setter.set(Some((topic, judgement)));
                }
            });
        }
        move || drop(is_latest)
    });
    known.as_ref().filter(|(topic, _)| Some(topic) == subject.as_ref()).map(|(_, judgement)| judgement.clone())
}

fn explanation(judgement: Option<&Judgement>) -> String {
    const METHOD: &str = "This C is compiled again, and that is judged against the step's IR.";
    let sentences =
        judgement.into_iter().flat_map(|judgement| [&judgement.summary].into_iter().chain(&judgement.obstacle));
    sentences.fold(METHOD.to_owned(), |text, sentence| format!("{text} {sentence}"))
}
