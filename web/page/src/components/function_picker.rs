use std::rc::Rc;

use liftlab::protocol::{Command, Outline};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
}

/// Chooses the function that is shown and transformed. The first entry stands for all of them.
#[component]
pub fn FunctionPicker(props: &Props) -> Html {
    let playground = use_playground();
    let select = use_node_ref();
    // The browser keeps what the user picked, even if the session refused it or has moved on.
    use_effect({
        let (select, outline) = (select.clone(), props.outline.clone());
        move || {
            let chosen = outline.functions.iter().position(|name| Some(name) == outline.function.as_ref());
            if let Some(select) = select.cast::<HtmlSelectElement>() {
                select.set_selected_index(chosen.map_or(0, |index| index as i32 + 1));
            }
        }
    });

    let outline = props.outline.clone();
    let onchange = move |event: Event| {
        let index = usize::try_from(event.target_unchecked_into::<HtmlSelectElement>().selected_index() - 1).ok();
        playground.perform(Command::Choose { function: index.and_then(|index| outline.functions.get(index).cloned()) });
    };
    html! {
        <div class="subject">
            <span class="subject-name">{&props.outline.name}</span>
            <select class="field code" aria-label="Function" ref={select} {onchange}>
                <option>{"Whole module"}</option>
                for name in &props.outline.functions {
                    <option>{format!("@{name}")}</option>
                }
            </select>
        </div>
    }
}
