use liftlab::protocol::{Command, Offer, Reply};
use yew::prelude::*;

use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Glyph, Icon, NoticeView, Prose, RemarkText};
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub function: String,
    pub header: String,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// A loop's trip count, and each transform with what it would do or why it may not.
#[component]
pub fn LoopMenu(Props { function, header, notice, doing }: &Props) -> Html {
    let playground = use_playground();
    let reply = use_reply(Some(Command::Loop { function: function.clone(), header: header.clone() }), ());
    let apply = |pipeline: &String| {
        let (function, pipeline) = (function.clone(), pipeline.clone());
        playground.callback(move |playground| playground.apply_to(&function, &pipeline))
    };
    let see_why = |pipeline: &String| {
        let (function, pipeline) = (function.clone(), pipeline.clone());
        playground.callback(move |playground| playground.show_refusal(Some(&function), Some(pipeline.clone())))
    };
    let offer = |offer: &Offer| {
        let button = |word: &str, pipeline: &String| {
            html! {
                <button class="button" aria-label={format!("{word}: {}", offer.title)} title={pipeline.clone()}
                    onclick={apply(pipeline)}>{word}</button>
            }
        };
        html! {
            <li class={classes!("offer", (!offer.is_legal).then_some("declined"))}>
                <Icon glyph={if offer.is_legal { Glyph::Check } else { Glyph::Dash }} />
                <div>
                    <h4>{&offer.title}</h4>
                    <p class="dialog-hint"><RemarkText remark={offer.remark.clone()} /></p>
                    if offer.forced.is_some() && offer.remark.names_a_dependence() {
                        <button class="link" aria-label={format!("See why: {}", offer.title)} onclick={see_why(&offer.pipeline)}>
                            {"See why"}
                        </button>
                    }
                </div>
                {offer.is_legal.then(|| button("Apply", &offer.pipeline))}
                {offer.assuming.as_ref().map(|pipeline| button("Assume no overlap", pipeline))}
                {offer.forced.as_ref().map(|pipeline| button("Force", pipeline))}
            </li>
        }
    };
    let body = match reply.as_deref() {
        Some(Reply::Loop(report)) => html! {
            <>
                <p class="trips"><span class="caption">{"Trip count"}</span><span><Prose text={report.trips.clone()} /></span></p>
                for group in report.offers.chunk_by(|one, next| one.group == next.group) {
                    <h3 class="caption offer-group">{&group[0].group}</h3>
                    <ul class="offers">{for group.iter().map(offer)}</ul>
                }
            </>
        },
        Some(Reply::Problem(problem)) => html! { <p><Prose text={problem.message.clone()} /></p> },
        _ => Html::default(),
    };
    html! {
        <Dialog title={format!("Loop {header}")} class="palette">
            <div class="dialog-body">
                <NoticeView notice={notice.clone()} />
                <Busy doing={*doing} />
                {body}
            </div>
        </Dialog>
    }
}
