use yew::prelude::*;

use super::code_editor::{CodeEditor, on_control_enter, text_of};
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, FileButton, NoticeView, Segments};
use crate::playground::use_playground;
use crate::state::{DialogKind, Notice};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// When this changes, the editor starts over with the playground's text.
    pub texts_given: usize,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

#[component]
pub fn OpenDialog(props: &Props) -> Html {
    let playground = use_playground();
    let editor = use_memo(props.texts_given, |_| (NodeRef::default(), AttrValue::from(playground.text())));
    let (editor, text) = (*editor).clone();
    let open = {
        let editor = editor.clone();
        playground.callback(move |playground| {
            if let Some(text) = text_of(&editor) {
                playground.type_text(&text);
                playground.open_text();
            }
        })
    };
    let onchange = {
        let playground = playground.clone();
        Callback::from(move |text: String| playground.type_text(&text))
    };
    let onchoose = Callback::from(move |file| playground.open_file(file));

    let fault = props.notice.as_ref().and_then(|notice| notice.position);
    html! {
        <Dialog title="Open" class="wide">
            <div class="dialog-body" onkeydown={on_control_enter(&open)}>
                <WayToOpen is_pair=false />
                <CodeEditor key={props.texts_given} {editor} {text} {fault} {onchange} />
                <NoticeView notice={props.notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <FileButton text="Choose a file…" {onchoose} />
                <span class="dialog-hint">{"Nothing leaves this browser. The work that is open stays under Recent."}</span>
                <Busy doing={props.doing} />
                <button class="button primary" title="Ctrl+Enter" onclick={open.reform(|_| ())}>{"Open"}</button>
            </footer>
        </Dialog>
    }
}

#[derive(Properties, PartialEq)]
pub struct WayProps {
    pub is_pair: bool,
}

/// Goes from the one dialog that opens something to the other.
#[component]
pub fn WayToOpen(props: &WayProps) -> Html {
    const CHOICES: &[&str] = &["One input", "Before and after"];
    let playground = use_playground();
    let onchange = Callback::from(move |index| {
        playground.show_dialog(Some(if index == 0 { DialogKind::Open } else { DialogKind::Pair }));
    });
    html! {
        <div class="toolbar"><Segments label="What to open" choices={CHOICES} chosen={usize::from(props.is_pair)} {onchange} /></div>
    }
}
