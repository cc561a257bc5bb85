use liftlab::protocol::{Answer, Content, Job};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::frame::Dialog;
use crate::components::footer::JudgementView;
use crate::components::widgets::{Busy, FileButton, NoticeView};
use crate::playground::use_playground;
use crate::questions::use_answer;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

type Chosen = Option<(String, Content)>;

/// Checks files that were made elsewhere, as `liftlab check` does. The trace is left alone.
#[component]
pub fn CheckDialog(props: &Props) -> Html {
    let playground = use_playground();
    let files: [UseStateHandle<Chosen>; 3] = [use_state(|| None), use_state(|| None), use_state(|| None)];
    let [source, target, hint] = files.each_ref().map(|file| (**file).clone());
    // A source alone is checked only if it may hold both functions; otherwise the target is still to come.
    let is_pair = |(_, content): &(String, Content)| content.as_bytes().windows(4).any(|word| word == b"@tgt");
    let source = source.filter(|source| target.is_some() || is_pair(source));
    let answer = use_answer(source.map(|source| Job::Check { source, target, hint }), false);

    let slot = |(label, summary, file): (&'static str, &'static str, &UseStateHandle<Chosen>)| {
        let (playground, setter) = (playground.clone(), file.setter());
        let onchoose = Callback::from(move |file: web_sys::File| {
            let (playground, setter) = (playground.clone(), setter.clone());
            spawn_local(async move { setter.set(playground.read(&file).await.map(|content| (file.name(), content))) });
        });
        html! {
            <div class="option">
                <strong>{label}</strong>
                <span class="dialog-hint">{file.as_ref().map_or(summary, |(name, _)| name)}</span>
                <FileButton text="Choose…" {label} {onchoose} />
            </div>
        }
    };
    let slots = [
        ("Source", "IR, or one file with both @src and @tgt", &files[0]),
        ("Target", "IR that is to refine the source", &files[1]),
        ("Hint", "Crellvm's JSON; loops need one to be proved", &files[2]),
    ];
    let verdicts = match answer.as_deref() {
        Some(Answer::Judgements(all)) => html! {
            for judgement in all {
                <JudgementView judgement={judgement.clone()} subjects={vec![format!("@{}", judgement.name)]} can_run=false />
            }
        },
        Some(Answer::Problem(problem)) => {
            html! { <pre class="listing" role="alert" tabindex="0">{&problem.message}</pre> }
        }
        _ => Html::default(),
    };
    html! {
        <Dialog title="Check your own files" class="narrow">
            <div class="dialog-body">
                <div>{for slots.map(slot)}</div>
                {verdicts}
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
            </div>
        </Dialog>
    }
}
