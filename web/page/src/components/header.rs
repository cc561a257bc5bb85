use std::rc::Rc;

use liftlab::protocol::{Command, Export, Outline};
use yew::prelude::*;

use super::function_picker::FunctionPicker;
use super::icon::{Glyph, Icon};
use super::menu::{Item, Menu};
use crate::examples::EXAMPLES;
use crate::playground::{Playground, use_playground};
use crate::state::DialogKind;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Option<Rc<Outline>>,
}

#[component]
pub fn Header(props: &Props) -> Html {
    let playground = use_playground();
    let show = |dialog| playground.callback(move |playground| playground.show_dialog(Some(dialog)));
    html! {
        <header class="header">
            <h1 class="brand"><Icon glyph={Glyph::Logo} />{"liftlab"}</h1>
            <button class="button quiet" title="Open (O)" onclick={show(DialogKind::Open)}>
                <Icon glyph={Glyph::Open} />{"Open"}
            </button>
            <Menu label="Examples" items={examples(&playground)} />
            if let Some(outline) = &props.outline {
                <FunctionPicker outline={outline.clone()} />
                <div class="header-actions">
                    <button class="button quiet square" aria-label="Undo" title="Undo (Ctrl+Z or ←)"
                        disabled={!outline.can_undo} onclick={playground.command(Command::Undo)}>
                        <Icon glyph={Glyph::Undo} />
                    </button>
                    <button class="button quiet square" aria-label="Redo" title="Redo (Ctrl+Shift+Z or →)"
                        disabled={!outline.can_redo} onclick={playground.command(Command::Redo)}>
                        <Icon glyph={Glyph::Redo} />
                    </button>
                    <Menu label="Download" glyph={Glyph::Download} items={downloads(&playground, outline)} />
                    <button class="button primary" onclick={show(DialogKind::Share)}>
                        <Icon glyph={Glyph::Link} />{"Share"}
                    </button>
                </div>
            }
        </header>
    }
}

fn examples(playground: &Playground) -> Vec<Item> {
    let items = EXAMPLES.iter().map(|example| Item {
        title: example.title,
        summary: example.summary,
        enabled: true,
        action: playground.callback(move |playground| playground.open_example(example)),
    });
    items.collect()
}

fn downloads(playground: &Playground, outline: &Outline) -> Vec<Item> {
    let item = |title, summary, enabled, what| Item {
        title,
        summary,
        enabled,
        action: playground.callback(move |playground| playground.download(what)),
    };
    vec![
        item("Hints for this step", "Source, target and hint, as a zip", outline.has_step_hints, Export::StepHints),
        item("Hints for all steps", "The same for every step of this branch", outline.has_hints, Export::AllHints),
        item("This step's result", "IR as LLVM reads it, or the listing", true, Export::Text),
        item("Trace file", "The input and every step, to open again", true, Export::Trace),
    ]
}
