use std::rc::Rc;

use liftlab::protocol::{Command, Outline};
use yew::prelude::*;

use super::code_editor::on_control_enter;
use crate::browser;
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::Markdown;
use crate::playground::use_playground;
use crate::store::{fingerprint, use_desk};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
}

/// Closing it in any way keeps the note.
#[component]
pub fn NoteDialog(Props { outline }: &Props) -> Html {
    let (playground, desk) = (use_playground(), use_desk());
    let note = outline.note.as_deref().unwrap_or_default();
    let name = format!("note/{}", fingerprint(&format!("{} {} {note}", outline.name, outline.place.step)));
    let text = use_state_eq(|| desk.folder().get(&name).unwrap_or(note.to_owned()));
    let keep: Callback<()> = {
        let (desk, name, note) = (desk.clone(), name.clone(), note.to_owned());
        // The draft has the last key, even if that has not been drawn.
        playground.callback(move |playground| match desk.folder().get(&name).filter(|draft| *draft != note) {
            Some(text) => playground.submit(Command::Note { text }, &name),
            None => playground.show_dialog(None),
        })
    };
    let oninput = {
        let text = text.setter();
        move |event: InputEvent| {
            let typed = browser::value_of(&event);
            desk.keep_draft(&name, &typed);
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
