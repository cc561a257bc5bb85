use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub text: AttrValue,
}

/// A message, in which what stands between backticks is code. All of it stays text.
#[component]
pub fn Prose(props: &Props) -> Html {
    if props.text.matches('`').count() % 2 == 1 {
        return html! { {&props.text} };
    }
    html! {
        for (index, piece) in props.text.split('`').enumerate() {
            if index % 2 == 1 {
                <code class="quoted">{piece}</code>
            } else {
                {piece}
            }
        }
    }
}
