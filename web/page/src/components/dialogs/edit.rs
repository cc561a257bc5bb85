use std::rc::Rc;

use liftlab::protocol::{Command, Reply};
use yew::prelude::*;

use super::code_editor::{CodeEditor, on_control_enter, text_of};
use super::frame::Dialog;
use crate::components::widgets::{Busy, NoticeView};
use crate::playground::{Playground, use_playground};
use crate::questions::use_reply;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub function: Option<String>,
    /// What the user typed the last time that this step was being edited.
    pub draft: Option<Rc<str>>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

#[component]
pub fn EditDialog(props: &Props) -> Html {
    let playground = use_playground();
    let editor = use_node_ref();
    let reply = use_reply(Some(Command::Editable), ());
    let (original, notice) = match reply.as_deref() {
        Some(Reply::Text(text)) => (Some(Rc::<str>::from(text.as_str())), props.notice.clone()),
        Some(Reply::Problem(problem)) => (None, Some(Notice::new("This cannot be edited", &problem.message))),
        _ => (None, props.notice.clone()),
    };
    let with_text = |action: fn(&Playground, String)| -> Callback<()> {
        let (editor, is_loaded) = (editor.clone(), original.is_some());
        playground.callback(move |playground| {
            text_of(&editor).filter(|_| is_loaded).into_iter().for_each(|text| action(playground, text))
        })
    };
    let (submit, keep) = (with_text(Playground::edit), with_text(|playground, text| playground.keep_edit(&text)));
    let start_over = {
        let original = original.clone().unwrap_or_default();
        playground.callback(move |playground| playground.keep_edit(&original))
    };

    let title = props.function.as_ref().map_or("Edit the module".to_owned(), |name| format!("Edit @{name}"));
    let text = props.draft.clone().or(original).unwrap_or_default();
    html! {
        <Dialog {title} class="wide">
            <div class="dialog-body" onkeydown={on_control_enter(&submit)} onfocusout={keep.reform(drop)}>
                <CodeEditor {editor} {text} fault={notice.as_ref().and_then(|notice| notice.position)} />
                <NoticeView {notice} />
            </div>
            <footer class="dialog-footer">
                <button class="button" onclick={start_over}>{"Start over"}</button>
                <span class="dialog-hint">{"The edit becomes a step, and is checked like any other."}</span>
                <Busy doing={props.doing} />
                <button class="button primary" title="Ctrl+Enter" onclick={submit.reform(drop)}>{"Make it a step"}</button>
            </footer>
        </Dialog>
    }
}
