use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::services;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub text: AttrValue,
}

#[component]
pub fn Markdown(Props { text }: &Props) -> Html {
    let rendered = use_state(Html::default);
    use_effect_with(text.clone(), {
        let rendered = rendered.setter();
        move |text| {
            let text = text.clone();
            spawn_local(async move { rendered.set(services::markdown(&text).await) });
        }
    });
    html! { <div class="markdown">{(*rendered).clone()}</div> }
}
