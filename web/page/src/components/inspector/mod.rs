//! The column on the right: other views of the step, one at a time.

mod analysis;
mod bounds;
mod camera;
mod canvas;
mod cpu;
mod graph;
mod hint;
mod lab;
mod paths;
mod picture;
mod proof;
mod run;
mod run_form;
mod run_report;
mod source;
mod stepper;
mod trips;
mod viewer;

use liftlab::protocol::Problem;
use yew::prelude::*;

pub use self::analysis::AnalysisPane;
pub use self::cpu::CpuPane;
pub use self::graph::GraphPane;
pub use self::lab::{LabPane, use_marks, use_typed_work};
pub use self::paths::PathsPane;
pub use self::proof::ProofPane;
pub use self::run::RunPane;
pub use self::source::SourcePane;
pub use self::trips::TripsPane;
use super::widgets::{Glyph, Prose, Segments, Splitter, Tool};
use crate::browser;
use crate::playground::use_playground;
use crate::state::Tab;
use crate::store::use_kept;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// In groups. The first of each has a tab at the top.
    pub tabs: Vec<Vec<Tab>>,
    /// `None` if it is closed.
    pub tab: Option<Tab>,
    pub children: Html,
}

#[component]
pub fn Inspector(Props { tabs: groups, tab: member, children }: &Props) -> Html {
    let group = groups.iter().find(|group| member.is_some_and(|member| group.contains(&member)));
    let (tabs, tab) = (&Vec::from_iter(groups.iter().map(|group| group[0])), &group.map(|group| group[0]));
    let is_wide = use_kept::<bool>("wide");
    let playground = use_playground();
    let root = use_node_ref();
    let show = |tab| playground.callback(move |playground| playground.show_tab(tab));
    let onkeydown = {
        let (playground, tabs, at) =
            (playground.clone(), tabs.clone(), tabs.iter().position(|&other| Some(other) == *tab));
        move |event: KeyboardEvent| {
            let next = match (event.key().as_str(), at) {
                ("ArrowRight", Some(at)) => (at + 1) % tabs.len(),
                ("ArrowLeft", Some(at)) => (at + tabs.len() - 1) % tabs.len(),
                _ => return,
            };
            event.prevent_default();
            playground.show_tab(Some(tabs[next]));
            browser::document().get_element_by_id(&id(tabs[next])).iter().for_each(browser::focus);
        }
    };
    let switch = group.filter(|group| group.len() > 1).map(|group| {
        let choices: &[&str] =
            if group[0] == Tab::Run { &["One input", "All paths"] } else { &["Registers", "Source"] };
        let chosen = usize::from(*member != *tab);
        let (playground, group) = (playground.clone(), group.clone());
        let onchange = move |index: usize| playground.show_tab(Some(group[index]));
        html! { <div class="toolbar members"><Segments label="View" {choices} {chosen} {onchange} /></div> }
    });
    let class = if tab.is_none() { Some("closed") } else { is_wide.then_some("wide") };
    html! {
        <aside class={classes!("inspector", class)} aria-label="Inspector" ref={&root}>
            if tab.is_some() {
                <Splitter column={root.clone()} label="Width of the inspector" />
            }
            <div class="inspector-header">
                <div class="tabs" role="tablist" {onkeydown}>
                    for &own in tabs {
                        <button role="tab" id={id(own)} aria-selected={(Some(own) == *tab).to_string()}
                            tabindex={if tab.is_none_or(|tab| tab == own) { "0" } else { "-1" }}
                            onclick={show(Some(own))}>{title(own)}</button>
                    }
                </div>
                if tab.is_some() {
                    <Tool glyph={if *is_wide { Glyph::Narrow } else { Glyph::Widen }} onclick={is_wide.choose(|is_wide, _| *is_wide = !*is_wide)}
                        label={if *is_wide { "Narrow the inspector" } else { "Widen the inspector" }} />
                    <Tool glyph={Glyph::Right} label="Close the inspector" onclick={show(None)} />
                }
            </div>
            if let Some(tab) = *tab {
                // A graph is fitted to its room when it is first drawn, so each width has a pane of its own.
                <div key={is_wide.to_string()} class="inspector-pane" role="tabpanel" aria-labelledby={id(tab)}>{switch}{children.clone()}</div>
            }
        </aside>
    }
}

fn title(tab: Tab) -> &'static str {
    match tab {
        Tab::Lab => "Lab",
        Tab::Run => "Run",
        Tab::Proof => "Proof",
        Tab::Analysis => "Analysis",
        Tab::Trips => "Trips",
        Tab::Cpu => "CPU",
        Tab::Source => "Source",
        _ => "Graph",
    }
}

fn id(tab: Tab) -> String {
    format!("tab-{}", title(tab))
}

/// Why a pane has nothing to show.
fn excuse(problem: &Problem) -> Html {
    html! { <p class="excuse"><Prose text={problem.message.clone()} /></p> }
}
