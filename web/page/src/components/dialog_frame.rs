use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

use crate::browser;
use crate::components::widgets::{Glyph, Icon};
use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub class: Classes,
    /// Is told when the user closes it without its own buttons.
    #[prop_or_default]
    pub onleave: Callback<()>,
    pub children: Html,
}

/// A modal dialog. The browser traps the focus in it, and closes it on Escape.
#[component]
pub fn Dialog(props: &Props) -> Html {
    let playground = use_playground();
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| {
        let opener = browser::document().active_element();
        dialog.cast::<HtmlDialogElement>().iter().for_each(|dialog| _ = dialog.show_modal());
        move || spawn_local(give_focus_back(opener))
    });

    let onleave = props.onleave.clone();
    let onclose = playground.callback(move |playground| {
        playground.show_dialog(None);
        onleave.emit(());
    });
    let close = {
        let dialog = dialog.clone();
        move |_| dialog.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close)
    };
    html! {
        <dialog class={classes!("dialog", props.class.clone())} aria-label={&props.title} ref={dialog}
            {onclose}>
            <header class="dialog-header">
                <h2>{&props.title}</h2>
                <button class="button quiet square" aria-label="Close" onclick={close}>
                    <Icon glyph={Glyph::Close} />
                </button>
            </header>
            {props.children.clone()}
        </dialog>
    }
}

/// A browser does this only for a dialog that the user closes, and only if what had the focus is still there.
async fn give_focus_back(opener: Option<Element>) {
    browser::after_paint().await;
    let is_lost = || browser::document().active_element().is_none_or(|active| active.tag_name() == "BODY");
    for candidate in
        [opener.filter(|opener| opener.is_connected()), browser::find("[aria-current=step]")].into_iter().flatten()
    {
        if is_lost() {
            browser::focus(&candidate);
        }
    }
}

/// Which of so many choices is highlighted, and a listener for a search field that moves it with the arrow keys.
#[hook]
pub fn use_highlight(count: usize) -> (UseStateHandle<usize>, Callback<KeyboardEvent>) {
    let highlighted = use_state_eq(|| 0);
    use_effect_with(*highlighted, |_| {
        browser::find("dialog .choice[aria-pressed=true]").iter().for_each(browser::scroll_into_view);
    });
    let (handle, count) = (highlighted.clone(), count.max(1));
    let onkeydown = Callback::from(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowDown" => handle.set((*handle + 1) % count),
        "ArrowUp" => handle.set((*handle + count - 1) % count),
        _ => {}
    });
    (highlighted, onkeydown)
}
