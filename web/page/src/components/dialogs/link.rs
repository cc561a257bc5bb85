use liftlab::protocol::{Export, Link, Selection, Work};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser;
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Glyph, Icon, NoticeView};
use crate::playground::{SOURCE_DRAFT, use_playground};
use crate::state::Notice;
use crate::store::use_draft;

/// Chat programs cut messages at about this many characters.
const FITS_CHAT: usize = 2_000;
/// Past this many, mail programs and address bars cannot be relied on.
const TRAVELS_WELL: usize = 16_000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: &'static str,
    /// `None` while something is missing.
    pub selection: Option<Selection>,
    /// What the session has of a student's. The link is made anew when it changes.
    pub work: Work,
    #[prop_or_default]
    pub is_presented: bool,
    /// Saves a web page. With it, the dialog offers that and a snippet to embed.
    #[prop_or_default]
    pub onexport: Option<Callback<MouseEvent>>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
    /// What stands above the link.
    pub children: Html,
}

/// A dialog that gives a part of the trace as a link or a file.
#[component]
pub fn LinkDialog(props: &Props) -> Html {
    let playground = use_playground();
    let is_behind = use_draft(SOURCE_DRAFT).is_some();
    let wanted = props.selection.map(|selection| (selection, props.work.clone(), is_behind));
    let made = use_state_eq(|| None::<((Selection, Work, bool), Link)>);
    let status = use_state_eq(|| "");
    use_effect_with(wanted.clone(), {
        let (playground, made, status) = (playground.clone(), made.setter(), status.setter());
        move |wanted| {
            status.set("");
            if let Some(wanted) = wanted.clone() {
                spawn_local(async move { made.set(playground.link(wanted.0).await.map(|link| (wanted, link))) });
            }
        }
    });
    let link = made.as_ref().filter(|(of, _)| Some(of) == wanted.as_ref()).map(|(_, link)| link);
    let plain = link.map(|link| link.url.clone()).unwrap_or_default();
    let url = if props.is_presented { plain.replacen('#', "?present#", 1) } else { plain.clone() };

    let copy = |text: String| {
        let status = status.setter();
        move |_| {
            let (text, status) = (text.clone(), status.clone());
            spawn_local(async move {
                status.set(if browser::copy(&text).await { " Copied." } else { " Select it and copy it by hand." })
            });
        }
    };
    let field = |label: &'static str, text: String| {
        let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
        html! { <input class="field code grow" aria-label={label} readonly=true {onfocus} value={text} /> }
    };
    let (selection, is_too_long, snippet) = (props.selection, url.len() > TRAVELS_WELL, snippet(&plain));
    let save = playground
        .callback(move |playground| selection.into_iter().for_each(|what| playground.download(Export::Trace(what))));
    html! {
        <Dialog title={props.title} class="narrow">
            <div class="dialog-body">
                {props.children.clone()}
                if is_behind {
                    <p class="remark declined" role="status">
                        <Icon glyph={Glyph::Warning} />
                        {"The source cannot be read as it is now, so this has the last text that could."}
                    </p>
                }
                {field("Link", url.clone())}
                <p class="dialog-hint share-status" role="status">
                    {link.map(|link| format!("It holds {}. Nothing is uploaded. {}", link.holds, describe_length(url.len())))}
                    {*status}
                </p>
                if props.onexport.is_some() {
                    <details class="premises">
                        <summary><Icon glyph={Glyph::Chevron} />{"Embed it in a page"}</summary>
                        <div class="toolbar">
                            {field("Snippet", snippet.clone())}
                            <button class="button" disabled={link.is_none()} onclick={copy(snippet)}>{"Copy snippet"}</button>
                        </div>
                    </details>
                }
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
            </div>
            <footer class="dialog-footer">
                if let Some(onclick) = &props.onexport {
                    <button class="button" title="As one HTML file, to read offline" {onclick}>
                        <Icon glyph={Glyph::Download} />{"Web page"}
                    </button>
                }
                <button class={classes!("button", is_too_long.then_some("primary"))} disabled={selection.is_none()} onclick={save}>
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
