use liftlab::protocol::{Answer, Reply, Side};
use yew::prelude::*;

use super::excuse;
use super::picture::PictureView;
use crate::components::widgets::{Glyph, Icon, Prose, Select};
use crate::playground::use_playground;
use crate::studies::NestStudy;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub nests: NestStudy,
}

/// Why a transform is legal, or why it is not: the trips of a nest, and their dependences.
#[component]
pub fn TripsPane(Props { nests }: &Props) -> Html {
    let playground = use_playground();
    // The accesses at fault may be far down.
    let blamed = nests.culprits(Side::After).first().map(|fact| fact.block.clone());
    use_effect_with(blamed, {
        let playground = playground.clone();
        move |blamed| blamed.iter().for_each(|block| playground.select_block(block.clone()))
    });
    let back = html! {
        if let Some(pipeline) = &nests.refused {
            <p class="banner">
                <span class="spacer clipped">{"Refused: "}<code>{pipeline}</code></span>
                <button class="button small" onclick={playground.callback(|playground| playground.show_refusal(None, None))}>
                    {"Back to the step"}
                </button>
            </p>
        }
    };
    if let Some(Reply::Problem(problem)) = nests.reply.as_deref() {
        return html! { <>{back}{excuse(problem)}</> };
    }
    let Some(report) = nests.report() else { return back };
    let picture = nests.answer.as_ref().map(|answer| match &**answer {
        Answer::Trips(trips) => {
            let options: Vec<(String, String)> =
                (0..).map(|index: usize| index.to_string()).zip(trips.views.clone()).collect();
            html! {
                <>
                    if let Some(caveat) = &trips.caveat {
                        <p class="remark"><span class="sentence">{caveat.clone()}</span></p>
                    }
                    <PictureView answer={answer.clone()}>
                        <Select label="Which loops" {options} value={trips.view.to_string()}
                            onchange={nests.choose_view.reform(|index: String| index.parse().ok())} />
                    </PictureView>
                </>
            }
        }
        Answer::Problem(problem) => excuse(problem),
        _ => Html::default(),
    });
    let titles: &[&str] = match report.sentences.len() {
        1 => &["Loops and dependences"],
        _ if nests.refused.is_some() => &["Loops and dependences as they are"],
        _ => &["Before the step", "After it"],
    };
    html! {
        <>
            {back}
            <div class="sheet" tabindex="0" data-scrolls="">
                if let Some(objection) = &report.objection {
                    <p class="remark declined">
                        <Icon glyph={Glyph::Warning} /><span class="sentence"><Prose text={objection.message.clone()} /></span>
                    </p>
                }
                {picture}
                for (title, sentences) in titles.iter().zip(&report.sentences).filter(|(_, sentences)| !sentences.is_empty()) {
                    <h3 class="caption">{*title}</h3>
                    <ul class="facts" aria-label={*title}>
                        for sentence in sentences {
                            <li><Prose text={sentence.clone()} /></li>
                        }
                    </ul>
                }
            </div>
        </>
    }
}
