use std::rc::Rc;

use liftlab::protocol::{Command, Outline};
use yew::prelude::*;

use super::code_editor::on_control_enter;
use super::frame::Dialog;
use crate::browser;
use crate::components::widgets::Markdown;
use crate::drafts::Slot;
use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
}

/// Closing it in any way keeps the note.
#[component]
pub fn NoteDialog(Props { outline }: &Props) -> Html {
    let playground = use_playground();
    let note = outline.note.as_deref().unwrap_or_default();
    let original = format!("{} {} {note}", outline.name, outline.place.step);
    let text = use_state_eq(|| Slot::Note.find(&original).as_deref().unwrap_or(note).to_owned());
    let keep: Callback<()> = match *text == note {
        true => playground.callback(|playground| playground.show_dialog(None)),
        false => playground.command(Command::Note { text: (*text).clone() }),
    };
    let oninput = {
        let text = text.setter();
        move |event: InputEvent| {
            let typed = browser::value_of(&event);
            Slot::Note.keep(&original, &typed);
            text.set(typed);
        }
    };
    html! {
        <Dialog title="Note on this step" class="narrow" onleave={&keep}>
            <div class="dialog-body">
                <textarea class="field" rows="6" aria-label="Note" autofocus=true value={(*text).clone()} {oninput}
                    onkeydown={on_control_enter(&keep)} />
                <Markdown text={(*text).clone()} />
            </div>
            <footer class="dialog-footer">
                <span class="dialog-hint">{"Markdown, without HTML or pictures. It travels with the trace."}</span>
                <button class="button primary" title="Ctrl+Enter" onclick={keep.reform(drop)}>{"Done"}</button>
            </footer>
        </Dialog>
    }
}
