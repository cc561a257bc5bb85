use std::rc::Rc;

use liftlab::protocol::{Command, Reply, Side};
use yew::prelude::*;

use super::banners::Banners;
use super::code::{ComparisonView, Overlay};
use super::footer::Footer;
use super::inspector::{
    AnalysisPane, CpuPane, GraphPane, Inspector, LabPane, PathsPane, ProofPane, RunPane, SourcePane, TripsPane,
};
use super::source::SourceView;
use super::steps::StepList;
use super::widgets::{Markdown, Splitter};
use crate::experiment::use_experiment;
use crate::questions::use_dated_reply;
use crate::search::{use_request, use_search};
use crate::state::{Lag, Mode, Same, Scene, Tab};
use crate::store::Summary;
use crate::studies::{use_nests, use_study};
use crate::verdicts::Verdicts;

/// Each has one tab at the top of the inspector, and a switch between its members under that.
const TABS: [&[Tab]; 7] = [
    &[Tab::Lab],
    &[Tab::Graph],
    &[Tab::Analysis],
    &[Tab::Trips],
    &[Tab::Run, Tab::Paths],
    &[Tab::Proof],
    &[Tab::Cpu, Tab::Source],
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scene: Scene,
    pub verdicts: Rc<Verdicts>,
    pub lag: Option<Same<Lag>>,
    pub mode: Mode,
    /// `None` if the inspector is closed.
    pub tab: Option<Tab>,
    pub selected_block: Option<Rc<str>>,
    pub refused: Option<String>,
    pub reveal: Option<Same<usize>>,
    pub set_aside: Option<Summary>,
}

/// The panes, and what they know together: a run, a certificate and a path each show in more than one.
#[component]
pub fn Workspace(props: &Props) -> Html {
    let Props { scene, verdicts, .. } = props;
    let (outline, topic) = (&scene.outline, &scene.topic);
    let left_column = use_node_ref();
    let source = outline.text.as_ref().map(|_| {
        html! { <SourceView key={topic.input} outline={outline.clone()} lag={props.lag.clone()} /> }
    });
    // A frame and large type have no room for it beside the steps, so there it is a tab.
    let (source, source_in_tab) = if props.mode == Mode::Work { (source, None) } else { (None, source) };
    let is_offered = |tab: &Tab| match tab {
        Tab::Lab => outline.lab.is_some(),
        Tab::Cpu => outline.is_lifted,
        Tab::Source => outline.source.is_some() || source_in_tab.is_some(),
        _ => true,
    };
    let groups = TABS.iter().map(|group| group.iter().copied().filter(is_offered).collect::<Vec<Tab>>());
    let tabs: Vec<Vec<Tab>> = groups.filter(|group| !group.is_empty()).collect();
    let tab = props.tab.map(|tab| if is_offered(&tab) { tab } else { Tab::Graph });

    let request = use_request(topic);
    let experiment = use_experiment(topic, request.chosen.is_some() || matches!(tab, Some(Tab::Run | Tab::Paths)));
    let proof = use_dated_reply((tab == Some(Tab::Proof)).then_some(Command::Proof), topic.clone());
    let proof = proof.filter(|(of, _)| of == topic).map(|(_, reply)| reply);
    let proof = proof.as_deref().and_then(|reply| if let Reply::Proof(proof) = reply { proof.clone() } else { None });
    let is_searched = request.chosen.is_some() || tab == Some(Tab::Paths);
    let search = use_search(request, experiment.subjects().filter(|_| is_searched));
    let study = use_study(topic, tab == Some(Tab::Analysis));
    let nests = use_nests(topic, props.refused.clone(), tab == Some(Tab::Trips));
    let facts = |side: Side| match tab {
        Some(Tab::Analysis) => study.findings().filter(|_| side == Side::After).map_or(&[][..], |found| &found.facts),
        Some(Tab::Trips) => nests.culprits(side),
        _ => experiment.progress(side).map_or(&[][..], |report| &report.misses),
    };

    let overlay = Rc::new(Overlay {
        facts: [Side::Before, Side::After].map(|side| facts(side).to_vec()),
        invariants: proof.as_ref().map(|proof| proof.invariants.clone()).unwrap_or_default(),
        counts: [Side::Before, Side::After].map(|side| {
            experiment.progress(side).map(|report| report.blocks.iter().cloned().collect()).unwrap_or_default()
        }),
        moments: [Side::Before, Side::After].map(|side| experiment.moment(side).cloned()),
        path: search.blocks(),
    });
    let graph = html! {
        <GraphPane scene={scene.clone()} overlay={overlay.clone()} selected={props.selected_block.clone()} />
    };
    let pane = match tab {
        None => Html::default(),
        Some(Tab::Lab) => html! { <LabPane key={topic.input} outline={outline.clone()} /> },
        Some(Tab::Analysis) => {
            html! { <AnalysisPane scene={scene.clone()} {study} selected={props.selected_block.clone()} /> }
        }
        Some(Tab::Trips) => html! { <TripsPane {nests} /> },
        Some(Tab::Run) => html! { <RunPane {experiment} /> },
        Some(Tab::Proof) => html! { <ProofPane outline={outline.clone()} verdicts={verdicts.clone()} {proof} /> },
        Some(Tab::Paths) => html! { <PathsPane {search} reply={experiment.reply}>{graph}</PathsPane> },
        Some(Tab::Cpu) => html! { <CpuPane scene={scene.clone()} /> },
        Some(Tab::Source) if outline.source.is_some() => html! { <SourcePane outline={outline.clone()} /> },
        Some(Tab::Source) => source_in_tab.unwrap_or_default(),
        Some(_) => graph,
    };
    html! {
        <div class={classes!("workspace", props.lag.is_some().then_some("behind"))}>
            <div class="origins" ref={&left_column}>
                <>{for source}</>
                <StepList set_aside={props.set_aside.clone()} outline={outline.clone()} verdicts={verdicts.clone()} />
                <Splitter column={left_column.clone()} label="Width of the source" is_on_the_left=true />
            </div>
            <div class="preface">
                <Banners outline={outline.clone()} />
                if let Some(note) = &outline.note {
                    <section class="note" aria-label="Note" tabindex="0" data-scrolls=""><Markdown text={note.clone()} /></section>
                }
            </div>
            <ComparisonView scene={scene.clone()} {overlay} reveal={props.reveal.clone()} />
            <Footer is_behind={props.lag.is_some()} outline={outline.clone()} verdicts={verdicts.clone()} />
            <Inspector {tabs} {tab}>
                if outline.play.at.is_some() && matches!(tab, Some(Tab::Graph | Tab::Analysis | Tab::Trips | Tab::Run | Tab::Paths)) {
                    <p class="banner dialog-hint">{"This is after all of the step's edits."}</p>
                }
                {pane}
            </Inspector>
        </div>
    }
}
