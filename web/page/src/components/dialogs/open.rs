use yew::prelude::*;

use super::code_editor::{CodeEditor, on_control_enter, text_of};
use super::frame::Dialog;
use crate::components::widgets::{Busy, FileButton, NoticeView};
use crate::drafts::Slot;
use crate::playground::{Playground, use_playground};
use crate::state::{Draft, Notice};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub draft: Draft,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

#[component]
pub fn OpenDialog(props: &Props) -> Html {
    let playground = use_playground();
    let editor = use_node_ref();
    let with_draft = |action: fn(&Playground, Draft)| -> Callback<()> {
        let (editor, name) = (editor.clone(), props.draft.name.clone());
        playground.callback(move |playground| {
            if let Some(text) = text_of(&editor) {
                action(playground, Draft { name: name.clone(), text: text.into() });
            }
        })
    };
    let open = with_draft(Playground::open_draft);
    let keep = with_draft(Playground::keep_draft);
    let onkeydown = on_control_enter(&open);
    let onchoose = Callback::from(move |file| playground.open_file(file));

    let store = Callback::from(|text: String| Slot::Input.keep("", &text));
    use_effect_with(props.draft.text.clone(), |text| {
        // Just after a reload, the stored draft may still be on its way.
        if !text.is_empty() {
            Slot::Input.keep("", text);
        }
    });

    let fault = props.notice.as_ref().and_then(|notice| notice.position);
    html! {
        <Dialog title="Open" class="wide">
            <div class="dialog-body" {onkeydown} onfocusout={keep.reform(|_| ())}>
                <CodeEditor {editor} text={props.draft.text.clone()} {fault} onchange={store} />
                <NoticeView notice={props.notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <FileButton text="Choose a file…" {onchoose} />
                <span class="dialog-hint">{"Nothing leaves this tab."}</span>
                <Busy doing={props.doing} />
                <button class="button primary" title="Ctrl+Enter" onclick={open.reform(|_| ())}>{"Open"}</button>
            </footer>
        </Dialog>
    }
}
