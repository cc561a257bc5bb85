use std::rc::Rc;

use liftlab::protocol::{Command, Layout, Outline, Side, Tally};
use yew::prelude::*;

use super::notation::NotationSwitch;
use crate::components::widgets::{Glyph, Icon, Tool};
use crate::playground::use_playground;
use crate::state::{DialogKind, Topic};

const LAYOUTS: [(Layout, Glyph, &str); 3] = [
    (Layout::SideBySide, Glyph::Columns, "Side by side"),
    (Layout::Unified, Glyph::Rows, "In one column"),
    (Layout::Result, Glyph::Sheet, "Result only"),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    /// `None` if the pane shows both.
    pub side: Option<Side>,
    pub caption: &'static str,
    pub outline: Rc<Outline>,
    pub topic: Topic,
}

#[component]
pub fn Heading(Props { side, caption, outline, topic }: &Props) -> Html {
    let playground = use_playground();
    let comparison = &outline.comparison;
    let before = comparison.before.as_ref().filter(|_| *side != Some(Side::After));
    let is_input = outline.place.step == 0 && comparison.before.is_none() && !outline.is_lifted;
    html! {
        <header class={classes!("pane-header", comparison.base.is_some().then_some("comparing"))}>
            if let Some(title) = before {
                <h2 class="caption">{"Before"}</h2>
                <span class="pane-title" title={title.clone()}>{title}</span>
                if comparison.base.is_some() {
                    <Tool glyph={Glyph::Close} label="Stop comparing"
                        onclick={playground.command(Command::Compare { with: None })} />
                }
            }
            if *side != Some(Side::Before) {
                <h2 class="caption">{*caption}</h2>
                <span class="pane-title" title={comparison.after.clone()}>{if is_input { &outline.name } else { &comparison.after }}</span>
                <span class="tally">{comparison.tally.map(tally)}</span>
                if outline.can_transform {
                    <NotationSwitch notation={comparison.notation} topic={topic.clone()} is_checked={outline.play.at.is_none()} />
                }
                <Tool glyph={Glyph::Pencil} label="Edit by hand" shortcut="E" disabled={!outline.can_transform}
                    onclick={playground.dialog(DialogKind::Edit)} />
                <div class="segments" role="group" aria-label="Layout">
                    for (layout, glyph, label) in LAYOUTS {
                        <button aria-label={label} title={label} aria-pressed={(layout == comparison.layout).to_string()}
                            onclick={playground.callback(move |playground| playground.choose_layout(layout))}><Icon {glyph} /></button>
                    }
                </div>
            }
        </header>
    }
}

fn tally(tally: Tally) -> Html {
    let counts =
        [("added", tally.added), ("removed", tally.removed), ("changed", tally.changed), ("moved", tally.moved)];
    html! {
        for (word, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            <span class={word} title={format!("{count} {word}")}>{count}<span class="tally-word">{" "}{word}</span></span>
        }
    }
}
