use std::rc::Rc;

use liftlab::protocol::{Command, Export, Outline};
use yew::prelude::*;

use super::widgets::{Glyph, Icon, Item, Menu, Tool};
use crate::examples::{Example, GROUPS};
use crate::labs::LABS;
use crate::playground::{Playground, use_playground};
use crate::state::{DialogKind, Mode};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Option<Rc<Outline>>,
}

#[component]
pub fn Header(props: &Props) -> Html {
    let playground = use_playground();
    let examples = use_memo((), |()| menu_of(&playground, GROUPS));
    let mut labs = menu_of(&playground, &[("", LABS)]);
    labs[0].1.push(Item {
        title: "Write a lab…",
        summary: "Set tasks on the trace that is open",
        enabled: props.outline.is_some(),
        action: playground.dialog(DialogKind::Lab),
    });
    html! {
        <header class="header">
            <h1 class="brand"><Icon glyph={Glyph::Logo} /><span>{"liftlab"}</span></h1>
            <button class="button quiet" title="Open (O)" onclick={playground.dialog(DialogKind::Open)}>
                <Icon glyph={Glyph::Open} />{"Open"}
            </button>
            <button class="button quiet" title="Your earlier work (R)" onclick={playground.dialog(DialogKind::Recent)}>{"Recent"}</button>
            <Menu label="Examples" groups={(*examples).clone()} />
            <Menu label="Labs" groups={labs} />
            if let Some(outline) = &props.outline {
                <div class="subject">
                    <span class="subject-name">{&outline.name}</span>
                    <button class="button code" title="Choose a function (F)" aria-haspopup="dialog"
                        onclick={playground.dialog(DialogKind::Functions)}>
                        <span class="clipped">
                            {outline.function.as_ref().map_or("Whole module".to_owned(), |name| format!("@{name}"))}
                        </span>
                        <Icon glyph={Glyph::Chevron} />
                    </button>
                </div>
                <div class="header-actions">
                    <Tool glyph={Glyph::Undo} label="Undo" shortcut="Ctrl+Z or ←" disabled={!outline.can_undo}
                        onclick={playground.command(Command::Undo)} />
                    <Tool glyph={Glyph::Redo} label="Redo" shortcut="Ctrl+Shift+Z or →" disabled={!outline.can_redo}
                        onclick={playground.command(Command::Redo)} />
                    <Tool glyph={Glyph::Screen} label="Present" shortcut="P"
                        onclick={playground.callback(|playground| playground.set_mode(Mode::Present))} />
                    <Tool glyph={Glyph::Keyboard} label="Keys" shortcut="?" onclick={playground.dialog(DialogKind::Keys)} />
                    <Menu label="Download" glyph={Glyph::Download} groups={vec![("", downloads(&playground, outline))]} />
                    <button class="button primary" onclick={playground.dialog(DialogKind::Share)}>
                        <Icon glyph={Glyph::Link} />{"Share"}
                    </button>
                </div>
            }
        </header>
    }
}

fn menu_of(playground: &Playground, groups: &[(&'static str, &'static [Example])]) -> Vec<(&'static str, Vec<Item>)> {
    let item = |example: &'static Example| Item {
        title: example.title,
        summary: example.summary,
        enabled: true,
        action: playground.callback(move |playground| playground.open_example(example)),
    };
    groups.iter().map(|&(heading, examples)| (heading, examples.iter().map(item).collect())).collect()
}

fn downloads(playground: &Playground, outline: &Outline) -> Vec<Item> {
    let item = |title, summary, enabled, what: Export| Item {
        title,
        summary,
        enabled,
        action: playground.callback(move |playground| playground.download(what.clone())),
    };
    vec![
        item("Hints for this step", "Source, target and hint, as a zip", outline.has_step_hints, Export::StepHints),
        item("Hints for all steps", "The same for every step of this branch", outline.has_hints, Export::AllHints),
        item("This step's result", "IR as LLVM reads it, or the listing", true, Export::Text),
        item("This step as C", "All its functions, in one file that compiles alone", outline.can_transform, Export::C),
        item("Trace file", "The input and every step, to open again", true, Export::Trace(Default::default())),
    ]
}
