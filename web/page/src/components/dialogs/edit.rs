use liftlab::protocol::{Command, Reply};
use yew::prelude::*;

use super::code_editor::{CodeEditor, on_control_enter, text_of};
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Glyph, Icon, NoticeView};
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Notice;
use crate::store::{Desk, fingerprint, use_desk};

const DRAFTS: &str = "edit/";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub function: Option<String>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Each text that can be edited has a draft of its own.
#[component]
pub fn EditDialog(props: &Props) -> Html {
    let (playground, desk) = (use_playground(), use_desk());
    let reply = use_reply(Some(Command::Editable), ());
    let (original, notice) = match reply.as_deref() {
        Some(Reply::Text(text)) => (Some(text), props.notice.clone()),
        Some(Reply::Problem(problem)) => (None, Some(Notice::new("This cannot be edited", &problem.message))),
        _ => (None, props.notice.clone()),
    };
    // What "Start over" has thrown away, until the dialog is closed.
    let discarded = use_state(|| None::<String>);
    let fresh_starts = use_state(|| 0_usize);
    let start = use_memo((original.is_some(), *fresh_starts), |_| {
        let name = format!("{DRAFTS}{}", fingerprint(original?));
        let text = AttrValue::from(desk.folder().get(&name).unwrap_or(original?.clone()));
        Some((name, text, AttrValue::from(original?.clone()), NodeRef::default()))
    });
    let title = props.function.as_ref().map_or("Edit the module".to_owned(), |name| format!("Edit @{name}"));
    let Some((name, text, original, editor)) = (*start).clone() else {
        return html! { <Dialog {title} class="wide"><div class="dialog-body"><NoticeView {notice} /></div></Dialog> };
    };

    let keep = {
        let (desk, name) = (desk.clone(), name.clone());
        Callback::from(
            move |text: String| if text == *original { desk.discard(&name) } else { desk.keep_draft(&name, &text) },
        )
    };
    let submit = {
        let (editor, name, keep) = (editor.clone(), name.clone(), keep.clone());
        playground.callback(move |playground| {
            if let Some(text) = text_of(&editor) {
                keep.emit(text.clone());
                playground.dismiss_notice();
                playground.submit(Command::Edit { text }, &name);
            }
        })
    };
    let replace_draft = |draft: Option<String>| {
        let (desk, name, discarded, fresh_starts) =
            (desk.clone(), name.clone(), discarded.clone(), fresh_starts.clone());
        playground.callback(move |playground| {
            let old = desk.folder().get(&name);
            desk.folder().set(&name, draft.as_deref());
            if old.is_some() || draft.is_some() {
                discarded.set(old);
            }
            playground.dismiss_notice();
            fresh_starts.set(*fresh_starts + 1);
        })
    };

    let fault = notice.as_ref().and_then(|notice| notice.position);
    html! {
        <Dialog {title} class="wide">
            <div class="dialog-body" onkeydown={on_control_enter(&submit)}>
                <CodeEditor key={*fresh_starts} {editor} {text} {fault} onchange={keep} />
                <NoticeView {notice} />
                {other_drafts(&desk, &name)}
            </div>
            <footer class="dialog-footer">
                <button class="button" onclick={replace_draft(None)}>{"Start over"}</button>
                if discarded.is_some() {
                    <button class="button" onclick={replace_draft((*discarded).clone())}>{"Bring my changes back"}</button>
                }
                <span class="dialog-hint">{"The edit becomes a step, and is checked like any other."}</span>
                <Busy doing={props.doing} />
                <button class="button primary" title="Ctrl+Enter" onclick={submit.reform(drop)}>{"Make it a step"}</button>
            </footer>
        </Dialog>
    }
}

/// The drafts of other functions and steps, to copy from. The user may no longer know where each was begun.
fn other_drafts(desk: &Desk, own: &str) -> Html {
    /// A draft of a whole module may run to megabytes.
    const SHOWN_BYTES: usize = 100_000;
    let names = desk.folder().names(DRAFTS);
    let drafts: Vec<String> =
        names.iter().filter(|&name| name != own).filter_map(|name| desk.folder().get(name)).collect();
    html! {
        if !drafts.is_empty() {
            <details class="premises">
                <summary><Icon glyph={Glyph::Chevron} />{format!("Unfinished edits of other functions or steps ({})", drafts.len())}</summary>
                for draft in drafts {
                    <pre class="listing" tabindex="0">{&draft[..draft.floor_char_boundary(SHOWN_BYTES)]}</pre>
                }
            </details>
        }
    }
}
