use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: &'static str,
    pub choices: &'static [&'static str],
    pub chosen: usize,
    pub onchange: Callback<usize>,
}

/// A row of buttons of which one is pressed.
#[component]
pub fn Segments(props: &Props) -> Html {
    html! {
        <div class="segments" role="group" aria-label={props.label}>
            for (index, choice) in props.choices.iter().enumerate() {
                <button type="button" aria-pressed={(index == props.chosen).to_string()}
                    onclick={props.onchange.reform(move |_| index)}>{*choice}</button>
            }
        </div>
    }
}
