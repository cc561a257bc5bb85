use liftlab::protocol::Command;
use yew::prelude::*;

use super::code_editor::on_control_enter;
use super::frame::Dialog;
use crate::browser;
use crate::components::widgets::Markdown;
use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub note: Option<String>,
}

/// Closing it in any way keeps the note.
#[component]
pub fn NoteDialog(props: &Props) -> Html {
    let playground = use_playground();
    let text = use_state_eq(|| props.note.clone().unwrap_or_default());
    let keep = playground.command::<()>(Command::Note { text: (*text).clone() });
    let oninput = {
        let text = text.setter();
        move |event: InputEvent| text.set(browser::value_of(&event))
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
