use std::rc::Rc;

use liftlab::protocol::{Command, Export, Findings, GraphKind, Reply};
use yew::prelude::*;

use super::excuse;
use super::viewer::Viewer;
use crate::components::code::Overlay;
use crate::components::widgets::{Glyph, Icon, Prose, Segments, Tool};
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Scene;
use crate::studies::Study;

/// The code has them all, each beside its line.
const LISTED_FACTS: usize = 300;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scene: Scene,
    pub study: Study,
    pub selected: Option<Rc<str>>,
}

/// What the compiler knows, in the graph and round by round.
#[component]
pub fn AnalysisPane(Props { scene, study, selected }: &Props) -> Html {
    let playground = use_playground();
    let kind = GraphKind::Facts(study.analysis, study.round);
    let graph = use_reply(Some(Command::Graph { kind: kind.clone() }), scene.topic.clone());
    let overlay = use_memo((), |()| Overlay::default());
    let problem = [&study.reply, &graph].into_iter().find_map(|reply| match reply.as_deref() {
        Some(Reply::Problem(problem)) => Some(problem),
        _ => None,
    });
    let promote = playground.command(Command::Apply { pipeline: "mem2reg".to_owned() });
    let save = playground.callback(move |playground| playground.download(Export::Svg(kind.clone())));
    html! {
        <div class="graph-pane">
            <div class="toolbar">
                <Segments label="Analysis" choices={&["Liveness", "Frontiers", "Constants", "Recurrences"][..]}
                    chosen={*study.choice} onchange={study.choice.choose(|choice, index| *choice = index)} />
            </div>
            if let Some(findings) = study.findings() {
                <div class="study">
                    <p class="dialog-hint"><Prose text={findings.rule.clone()} /></p>
                    if findings.needs_mem2reg {
                        <p class="dialog-hint">
                            {"Variables that are in memory are not seen. "}
                            <button class="link" onclick={promote}>{"Apply mem2reg"}</button>
                        </p>
                    }
                    <div class="toolbar">
                        {rounds(findings, &study.go_to_round)}
                        <span class="spacer" />
                        <button class="button quiet small" title="Download as SVG" onclick={save}>{"SVG"}</button>
                    </div>
                </div>
            }
            if let Some(problem) = problem {
                {excuse(problem)}
            } else if let Some(reply) = graph.clone() {
                <Viewer {reply} {overlay} selected={selected.clone()} function={scene.outline.function.clone()} />
            }
            if let Some(findings) = study.findings() {
                <details class="premises study">
                    <summary><Icon glyph={Glyph::Chevron} />{"In words"}</summary>
                    <dl class="values" tabindex="0" data-scrolls="">
                        for fact in findings.facts.iter().take(LISTED_FACTS) {
                            <dt class="code clipped">{&fact.subject}</dt>
                            <dd class="code">{&fact.text}{if fact.is_marked { " (changed)" } else { "" }}</dd>
                        }
                    </dl>
                </details>
            }
        </div>
    }
}

fn rounds(&Findings { round, last_round, .. }: &Findings, go: &Callback<Option<usize>>) -> Html {
    let to = |round: usize| go.reform(move |_: MouseEvent| Some(round));
    let end = if round == last_round { ": the fixed point" } else { "" };
    html! {
        if last_round > 0 {
            <Tool glyph={Glyph::First} label="Before the first round" onclick={to(0)} />
            <Tool glyph={Glyph::Left} label="Previous round" onclick={to(round.saturating_sub(1))} />
            <Tool glyph={Glyph::Right} label="Next round" onclick={to(last_round.min(round + 1))} />
            <span class="figure" role="status">{format!("Round {round} of {last_round}{end}")}</span>
        }
    }
}
