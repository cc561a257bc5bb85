use yew::prelude::*;

use crate::playground::{Playground, use_playground};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub is_busy: bool,
}

/// Shows that the worker is at it, and offers to stop it. Its style keeps it hidden for work that is quick.
#[component]
pub fn Busy(props: &Props) -> Html {
    let playground = use_playground();
    html! {
        if props.is_busy {
            <div class="busy" role="status">
                <span class="spinner" />
                {"Working…"}
                <button type="button" class="button" onclick={playground.callback(Playground::cancel)}>{"Stop"}</button>
            </div>
        }
    }
}
