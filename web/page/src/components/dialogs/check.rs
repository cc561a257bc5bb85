use liftlab::protocol::{Answer, Content, Job};
use yew::prelude::*;

use super::frame::Dialog;
use crate::components::footer::JudgementView;
use crate::components::widgets::{Busy, FileButton, Glyph, NoticeView, Tool};
use crate::playground::{CheckedFile, Slot, use_playground};
use crate::questions::{use_answer, use_settled_for};
use crate::state::Notice;
use crate::store::{Kept, use_kept};

/// A text that is being typed is checked once it has stayed the same for this long.
const PAUSE_MS: u32 = 500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Checks IR that was made elsewhere, typed, pasted or in files. A source and a target can become a trace of their own.
#[component]
pub fn CheckDialog(props: &Props) -> Html {
    let playground = use_playground();
    let source = use_kept::<CheckedFile>(&Slot::Source.name());
    let target = use_kept::<CheckedFile>(&Slot::Target.name());
    let hint = use_kept::<CheckedFile>(&Slot::Hint.name());
    let job = job(&source, &target, &hint);
    let settled = use_settled_for(&job, PAUSE_MS);
    let answer = use_answer(job.filter(|job| Some(job) == settled.as_ref()), 0, false);

    let slot = |slot: Slot, kept: &Kept<CheckedFile>, summary: &'static str| {
        let playground = playground.clone();
        let onchoose = Callback::from(move |file| playground.give_to_check(vec![file], Some(slot)));
        html! {
            <div class="check-slot" data-slot={slot.label()}>
                <div class="toolbar">
                    <strong>{slot.label()}</strong>
                    <span class="spacer" />
                    <FileButton text="Choose a file…" label={format!("{} file", slot.label())} {onchoose} />
                </div>
                if let Some((name, _)) = &kept.file {
                    <div class="toolbar check-file">
                        <code class="clipped">{name}</code>
                        <Tool glyph={Glyph::Close} label={format!("Take out {name}")} onclick={kept.change(|kept, _| kept.file = None)} />
                    </div>
                } else {
                    <textarea class="field code" rows="9" wrap="off" spellcheck="false" aria-label={slot.label()} placeholder={summary}
                        value={kept.text.clone()} oninput={kept.typing(|kept, text| kept.text = text)} />
                }
            </div>
        }
    };
    let verdicts = match answer.as_deref() {
        Some(Answer::Judgements(all)) => html! {
            for judgement in all {
                <JudgementView judgement={judgement.clone()} subjects={vec![format!("@{}", judgement.name)]} place={None} />
            }
        },
        Some(Answer::Problem(problem)) => {
            html! { <pre class="listing" role="alert" tabindex="0">{&problem.message}</pre> }
        }
        _ => {
            html! { <p class="dialog-hint">{"Type, paste or drop them here. The check starts once there is a source and a target."}</p> }
        }
    };
    html! {
        <Dialog title="Check your own" class={classes!("wide", "check")}>
            <div class="dialog-body">
                <div class="check-slots">
                    {slot(Slot::Source, &source, "IR, which may have both @src and @tgt")}
                    {slot(Slot::Target, &target, "IR that is to refine the source")}
                    {slot(Slot::Hint, &hint, "Crellvm's JSON, if there is any")}
                </div>
                {verdicts}
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
                if let Some((source, target)) = source.input(Slot::Source).zip(target.input(Slot::Target)) {
                    <div class="toolbar">
                        <span class="dialog-hint spacer">{"As a trace, the two have a diff, a run and a link. It leaves out the hint."}</span>
                        <button class="button primary"
                            onclick={playground.callback(move |playground| playground.open_pair(source.clone(), target.clone()))}>
                            {"Open as a trace"}
                        </button>
                    </div>
                }
            </div>
        </Dialog>
    }
}

fn job(source: &CheckedFile, target: &CheckedFile, hint: &CheckedFile) -> Option<Job> {
    let (source, target) = (source.input(Slot::Source)?, target.input(Slot::Target));
    // A source alone is checked only if it may hold both functions; otherwise the target is still to come.
    let is_pair = |content: &Content| content.as_bytes().windows(4).any(|word| word == b"@tgt");
    (target.is_some() || is_pair(&source.1)).then(|| Job::Check { source, target, hint: hint.input(Slot::Hint) })
}
