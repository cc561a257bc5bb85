use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::browser;

const NARROWEST: i32 = 280;
/// What is left at least for the other columns, unless that is more than half.
const REST: i32 = 700;
const KEY_STEP: i32 = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The element whose inner edge this is. Its other edge is the window's.
    pub column: NodeRef,
    pub label: &'static str,
    #[prop_or_default]
    pub is_on_the_left: bool,
}

/// Sets a column's width, by dragging or with the arrow keys.
#[component]
pub fn Splitter(&Props { ref column, label, is_on_the_left }: &Props) -> Html {
    let width = use_state_eq(|| 0);
    use_effect_with(column.clone(), {
        let width = width.setter();
        move |column| width.set(column.cast::<HtmlElement>().map_or(0, |column| column.offset_width()))
    });
    let widest = NARROWEST.max(browser::width() - REST).max(browser::width() / 2);
    let resize = {
        let (column, width) = (column.clone(), width.setter());
        Callback::from(move |wanted: i32| {
            browser::set_length(&column, "--width", wanted.clamp(NARROWEST, widest) as usize);
            width.set(wanted.clamp(NARROWEST, widest));
        })
    };
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        event.target().map(|target| target.unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
    };
    let onpointermove = resize.filter_reform(move |event: PointerEvent| {
        let wanted = if is_on_the_left { event.client_x() } else { browser::width() - event.client_x() };
        (event.buttons() == 1).then_some(wanted)
    });
    let measured = column.clone();
    let onkeydown = resize.filter_reform(move |event: KeyboardEvent| {
        let by =
            [("ArrowLeft", KEY_STEP), ("ArrowRight", -KEY_STEP)].into_iter().find(|(key, _)| *key == event.key())?.1;
        event.prevent_default();
        let now = measured.cast::<HtmlElement>()?.offset_width();
        Some(if is_on_the_left { now - by } else { now + by })
    });
    html! {
        <div class="splitter" role="separator" aria-orientation="vertical" aria-label={label} tabindex="0"
            aria-valuenow={width.to_string()} aria-valuemin={NARROWEST.to_string()} aria-valuemax={widest.to_string()}
            {onpointerdown} onpointermove={move |event| _ = onpointermove.emit(event)}
            onkeydown={move |event| _ = onkeydown.emit(event)} />
    }
}
