use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::browser;

const NARROWEST: i32 = 280;
/// What is left at least for the steps and the code.
const REST: i32 = 520;
const KEY_STEP: i32 = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The element whose left edge this is. It is at the right of the window.
    pub column: NodeRef,
}

/// Sets a column's width, by dragging or with the arrow keys.
#[component]
pub fn Splitter(Props { column }: &Props) -> Html {
    let width = use_state_eq(|| 0);
    use_effect_with(column.clone(), {
        let width = width.setter();
        move |column| width.set(column.cast::<Element>().map_or(0, |column| column.client_width()))
    });
    let widest = NARROWEST.max(browser::width() - REST);
    let resize = {
        let (column, width) = (column.clone(), width.setter());
        Callback::from(move |wanted: i32| {
            browser::set_length(&column, "--inspector", wanted.clamp(NARROWEST, widest) as usize);
            width.set(wanted.clamp(NARROWEST, widest));
        })
    };
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        event.target().map(|target| target.unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
    };
    let onpointermove =
        resize.filter_reform(|event: PointerEvent| (event.buttons() == 1).then(|| browser::width() - event.client_x()));
    let now = *width;
    let onkeydown = resize.filter_reform(move |event: KeyboardEvent| {
        let by =
            [("ArrowLeft", KEY_STEP), ("ArrowRight", -KEY_STEP)].into_iter().find(|(key, _)| *key == event.key())?.1;
        event.prevent_default();
        Some(now + by)
    });
    html! {
        <div class="splitter" role="separator" aria-orientation="vertical" aria-label="Width of the inspector" tabindex="0"
            aria-valuenow={now.to_string()} aria-valuemin={NARROWEST.to_string()} aria-valuemax={widest.to_string()}
            {onpointerdown} onpointermove={move |event| _ = onpointermove.emit(event)}
            onkeydown={move |event| _ = onkeydown.emit(event)} />
    }
}
