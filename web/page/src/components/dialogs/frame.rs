use web_sys::HtmlDialogElement;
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

/// A modal dialog. The browser traps the focus in it, closes it on Escape and gives the focus back.
#[component]
pub fn Dialog(props: &Props) -> Html {
    let playground = use_playground();
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| {
        let Some(dialog) = dialog.cast::<HtmlDialogElement>() else { return };
        dialog.show_modal().ok();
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

/// Which of so many choices is highlighted, and a listener for a search field that moves it with the arrow keys.
#[hook]
pub fn use_highlight(count: usize) -> (UseStateHandle<usize>, Callback<KeyboardEvent>) {
    let highlighted = use_state_eq(|| 0);
    use_effect_with(*highlighted, |_| {
        let choice = browser::document().query_selector("dialog .choice[aria-pressed=true]");
        choice.ok().flatten().iter().for_each(browser::scroll_into_view);
    });
    let (handle, count) = (highlighted.clone(), count.max(1));
    let onkeydown = Callback::from(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowDown" => handle.set((*handle + 1) % count),
        "ArrowUp" => handle.set((*handle + count - 1) % count),
        _ => {}
    });
    (highlighted, onkeydown)
}
