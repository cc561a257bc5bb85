use std::rc::Rc;

use liftlab::protocol::{Export, Outline};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::frame::Dialog;
use crate::browser;
use crate::components::widgets::NoticeView;
use crate::components::widgets::{Glyph, Icon};
use crate::playground::use_playground;
use crate::state::Notice;

/// Chat programs cut messages at about this many characters.
const FITS_CHAT: usize = 2_000;
/// Past this many, mail programs and address bars cannot be relied on.
const TRAVELS_WELL: usize = 16_000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub notice: Option<Notice>,
}

#[component]
pub fn ShareDialog(props: &Props) -> Html {
    let playground = use_playground();
    let other_branches = use_state_eq(|| true);
    let link = use_state_eq(|| None::<AttrValue>);
    let copied = use_state_eq(|| None::<bool>);
    use_effect_with(*other_branches, {
        let (playground, link, copied) = (playground.clone(), link.setter(), copied.setter());
        move |&other_branches| {
            copied.set(None);
            spawn_local(async move { link.set(playground.link(other_branches).await.map(AttrValue::from)) });
        }
    });

    let copy = {
        let (link, copied) = ((*link).clone().unwrap_or_default(), copied.setter());
        move |_| {
            let (link, copied) = (link.clone(), copied.clone());
            spawn_local(async move { copied.set(Some(browser::copy(&link).await)) });
        }
    };
    let toggle = {
        let other_branches = other_branches.clone();
        move |_| other_branches.set(!*other_branches)
    };
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <Dialog title="Share" class="narrow">
            <div class="dialog-body">
                <p>{"The link holds the whole input, the steps and what each produced. Nothing is uploaded."}</p>
                <input class="field code" aria-label="Link" readonly=true autofocus=true onfocus={select_all}
                    value={(*link).clone()} />
                <p class="dialog-hint" role="status">
                    {link.as_ref().map(|link| describe_length(link.len()))}
                    {copied.map(|copied| if copied { " Copied." } else { " Select it and copy it by hand." })}
                </p>
                if props.outline.steps.iter().any(|step| !step.branches.is_empty()) {
                    <label class="inline-option">
                        <input class="switch" type="checkbox" checked={*other_branches} onchange={toggle} />
                        {"Include the other branches"}
                    </label>
                }
                <NoticeView notice={props.notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <button class="button" onclick={playground.callback(|playground| playground.download(Export::Trace))}>
                    <Icon glyph={Glyph::Download} />{"Trace file"}
                </button>
                <button class="button primary" disabled={link.is_none()} onclick={copy}>
                    <Icon glyph={if *copied == Some(true) { Glyph::Check } else { Glyph::Link }} />{"Copy link"}
                </button>
            </footer>
        </Dialog>
    }
}

fn describe_length(length: usize) -> String {
    let advice = match length {
        length if length <= FITS_CHAT => "short enough for a chat message",
        length if length <= TRAVELS_WELL => "fine for mail, long for chat",
        _ => "too long to travel well, so send the trace file instead",
    };
    format!("{length} characters: {advice}.")
}
