use std::rc::Rc;

use liftlab::protocol::{Export, Link, Outline, Selection, Steps};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::frame::Dialog;
use crate::browser;
use crate::components::widgets::{Busy, Glyph, Icon, NoticeView};
use crate::forms::change;
use crate::playground::use_playground;
use crate::state::Notice;
use crate::verdicts::Verdicts;

/// Chat programs cut messages at about this many characters.
const FITS_CHAT: usize = 2_000;
/// Past this many, mail programs and address bars cannot be relied on.
const TRAVELS_WELL: usize = 16_000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub verdicts: Rc<Verdicts>,
    /// What is chosen at first.
    pub steps: Steps,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

#[component]
pub fn ShareDialog(props: &Props) -> Html {
    let playground = use_playground();
    let outline = &props.outline;
    let selection = use_state_eq(|| Selection::from(props.steps));
    let made = use_state_eq(|| None::<(Selection, Link)>);
    let status = use_state_eq(|| "");
    use_effect_with(*selection, {
        let (playground, made, status) = (playground.clone(), made.setter(), status.setter());
        move |&selection| {
            status.set("");
            spawn_local(async move { made.set(playground.link(selection).await.map(|link| (selection, link))) });
        }
    });
    let link = made.as_ref().filter(|(of, _)| *of == *selection).map(|(_, link)| link);
    let url = link.map(|link| link.url.clone()).unwrap_or_default();

    let copy = |text: String| {
        let status = status.setter();
        move |_| {
            let (text, status) = (text.clone(), status.clone());
            spawn_local(async move {
                status.set(if browser::copy(&text).await { " Copied." } else { " Select it and copy it by hand." })
            });
        }
    };
    let choices = [
        (Steps::All, "Every step, on every branch", true),
        (Steps::Branch, "The steps of this branch", true),
        (Steps::Result, "Only this step's result, without the history", outline.can_transform),
        (Steps::Given, "The lab as students get it, without your work on it", outline.lab.is_some()),
    ];
    let field = |label: &'static str, text: String| {
        let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
        html! { <input class="field code grow" aria-label={label} readonly=true {onfocus} value={text} /> }
    };
    let (file, is_too_long) = (Export::Trace(*selection), url.len() > TRAVELS_WELL);
    let (whole, verdicts, snippet) = (outline.clone(), props.verdicts.clone(), snippet(&url));
    html! {
        <Dialog title="Share" class="narrow">
            <div class="dialog-body">
                <div class="share-options" role="radiogroup" aria-label="Steps to share">
                    for (steps, label, _) in choices.into_iter().filter(|choice| choice.2) {
                        <label class="inline-option">
                            <input class="radio" type="radio" name="steps" checked={selection.steps == steps}
                                onchange={change(&selection, move |selection, _| selection.steps = steps)} />
                            {label}
                        </label>
                    }
                </div>
                <label class="inline-option">
                    <input class="switch" type="checkbox" checked={selection.only_used}
                        onchange={change(&selection, |selection, _| selection.only_used = !selection.only_used)} />
                    {"Leave out the functions and bytes that are not used"}
                </label>
                {field("Link", url.clone())}
                <p class="dialog-hint share-status" role="status">
                    {link.map(|link| format!("It holds {}. Nothing is uploaded. {}", link.holds, describe_length(link.url.len())))}
                    {*status}
                </p>
                <details class="premises">
                    <summary><Icon glyph={Glyph::Chevron} />{"Embed it in a page"}</summary>
                    <div class="toolbar">
                        {field("Snippet", snippet.clone())}
                        <button class="button" disabled={link.is_none()} onclick={copy(snippet)}>{"Copy snippet"}</button>
                    </div>
                </details>
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
            </div>
            <footer class="dialog-footer">
                <button class="button" title="This branch as one HTML file, to read offline"
                    onclick={playground.callback(move |playground| playground.export_page(whole.clone(), verdicts.clone()))}>
                    <Icon glyph={Glyph::Download} />{"Web page"}
                </button>
                <button class={classes!("button", is_too_long.then_some("primary"))}
                    onclick={playground.callback(move |playground| playground.download(file.clone()))}>
                    <Icon glyph={Glyph::Download} />{"Trace file"}
                </button>
                <button class={classes!("button", (!is_too_long).then_some("primary"))} disabled={link.is_none()} onclick={copy(url)}>
                    <Icon glyph={Glyph::Link} />{"Copy link"}
                </button>
            </footer>
        </Dialog>
    }
}

/// The browser writes the element, and so escapes the address.
fn snippet(url: &str) -> String {
    let frame = browser::document().create_element("iframe").expect("that is a tag's name");
    let source = url.replacen('#', "?embed#", 1);
    for (name, value) in
        [("title", "liftlab"), ("width", "100%"), ("height", "520"), ("loading", "lazy"), ("src", &source)]
    {
        frame.set_attribute(name, value).ok();
    }
    frame.outer_html()
}

fn describe_length(length: usize) -> String {
    let advice = match length {
        length if length <= FITS_CHAT => "short enough for a chat message",
        length if length <= TRAVELS_WELL => "fine for mail, long for chat",
        _ => "too long to travel well, so send the trace file instead",
    };
    format!("{length} characters: {advice}.")
}
