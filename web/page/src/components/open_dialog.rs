use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::busy::Busy;
use super::code_editor::{CodeEditor, EditorElement};
use super::dialog::Dialog;
use super::notice::NoticeView;
use crate::playground::{Playground, use_playground};
use crate::state::{Draft, Notice};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub draft: Draft,
    pub notice: Option<Notice>,
    pub is_busy: bool,
}

#[component]
pub fn OpenDialog(props: &Props) -> Html {
    let playground = use_playground();
    let editor = use_node_ref();
    let with_draft = |action: fn(&Playground, Draft)| -> Callback<()> {
        let (editor, name) = (editor.clone(), props.draft.name.clone());
        playground.callback(move |playground| {
            if let Some(editor) = editor.cast::<EditorElement>() {
                action(playground, Draft { name: name.clone(), text: editor.text().into() });
            }
        })
    };
    let open = with_draft(Playground::open_draft);
    let keep = with_draft(Playground::keep_draft);
    let onkeydown = {
        let open = open.clone();
        move |event: KeyboardEvent| {
            if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
                open.emit(());
            }
        }
    };
    let choose = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            playground.open_file(file);
        }
        // So that choosing the same file again, once it is mended, is a change.
        input.set_value("");
    };

    let fault = props.notice.as_ref().and_then(|notice| notice.position);
    html! {
        <Dialog title="Open" class="wide">
            <div class="dialog-body" {onkeydown} onfocusout={keep.reform(|_| ())}>
                <CodeEditor {editor} text={props.draft.text.clone()} {fault} />
                <NoticeView notice={props.notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <label class="button">
                    {"Choose a file…"}
                    <input class="hidden-input" type="file" onchange={choose} />
                </label>
                <span class="dialog-hint">{"Nothing leaves this tab."}</span>
                <Busy is_busy={props.is_busy} />
                <button class="button primary" title="Ctrl+Enter" onclick={open.reform(|_| ())}>{"Open"}</button>
            </footer>
        </Dialog>
    }
}
