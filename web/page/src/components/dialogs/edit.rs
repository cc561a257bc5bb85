use std::rc::Rc;

use liftlab::protocol::{Command, Reply};
use yew::prelude::*;

use super::code_editor::{CodeEditor, on_control_enter, text_of};
use super::frame::Dialog;
use crate::components::widgets::{Busy, NoticeView};
use crate::drafts::Slot;
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub function: Option<String>,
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
    let fresh_starts = use_state(|| 0_usize);
    let text = use_memo((original.clone(), *fresh_starts), |(original, _)| {
        original.as_ref().map(|original| Slot::Edit.find(original).unwrap_or(original.clone()))
    });
    let text = (*text).clone().unwrap_or_default();

    let keep =
        Callback::from(move |text: String| original.iter().for_each(|original| Slot::Edit.keep(original, &text)));
    let submit = {
        let (editor, is_loaded) = (editor.clone(), !text.is_empty());
        playground.callback(move |playground| {
            if let Some(text) = text_of(&editor).filter(|_| is_loaded) {
                playground.perform(Command::Edit { text });
            }
        })
    };
    let start_over = {
        let fresh_starts = fresh_starts.clone();
        playground.callback(move |playground| {
            Slot::Edit.discard();
            playground.dismiss_notice();
            fresh_starts.set(*fresh_starts + 1);
        })
    };

    let title = props.function.as_ref().map_or("Edit the module".to_owned(), |name| format!("Edit @{name}"));
    let fault = notice.as_ref().and_then(|notice| notice.position);
    html! {
        <Dialog {title} class="wide">
            <div class="dialog-body" onkeydown={on_control_enter(&submit)}>
                <CodeEditor key={*fresh_starts} {editor} {text} {fault} onchange={keep} />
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
