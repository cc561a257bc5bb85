use liftlab::protocol::{OptionInfo, OptionKind};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::components::widgets::Prose;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub option: OptionInfo,
    /// Gets the option's value, which for a flag is empty, or `None` when the option is left out.
    pub onchange: Callback<Option<String>>,
}

#[component]
pub fn OptionControl(props: &Props) -> Html {
    let Props { option, onchange } = props;
    let id = format!("option-{}", option.name);
    let control = match &option.kind {
        OptionKind::Flag => {
            let onchange = onchange.reform(|event: Event| input_of(&event).checked().then(String::new));
            html! { <input class="switch" id={id.clone()} type="checkbox" {onchange} /> }
        }
        OptionKind::Choice(choices) => {
            let onchange =
                onchange.reform(|event: Event| given(event.target_unchecked_into::<HtmlSelectElement>().value()));
            html! {
                <select class="field code" id={id.clone()} {onchange}>
                    <option value="" selected=true>{option.default.as_deref().unwrap_or("not set")}</option>
                    for choice in choices.iter().filter(|&choice| Some(choice) != option.default.as_ref()) {
                        <option value={choice.clone()}>{choice}</option>
                    }
                </select>
            }
        }
        kind => {
            let oninput = onchange.reform(|event: InputEvent| given(input_of(&event).value()));
            html! {
                <input class="field code" id={id.clone()} type="text" spellcheck="false" autocomplete="off" {oninput}
                    inputmode={(*kind == OptionKind::Integer).then_some("numeric")}
                    placeholder={option.default.clone()} />
            }
        }
    };
    html! {
        <div class="option">
            <label class="code" for={id}>{&option.name}</label>
            <span class="dialog-hint"><Prose text={option.summary.clone()} /></span>
            {control}
        </div>
    }
}

fn input_of(event: &Event) -> HtmlInputElement {
    event.target_unchecked_into()
}

fn given(value: String) -> Option<String> {
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
