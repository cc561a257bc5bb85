use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub label: Option<AttrValue>,
    pub onsubmit: Callback<()>,
    pub children: Html,
}

/// On a busy machine, keys can arrive faster than Yew renders. So a form is submitted after the next render, when
/// `onsubmit` knows all that was typed.
#[component]
pub fn Form(Props { class, label, onsubmit, children }: &Props) -> Html {
    let (submissions, submit) = (use_state(|| 0_u32), onsubmit.clone());
    use_effect_with(*submissions, move |&count| {
        if count > 0 {
            submit.emit(());
        }
    });
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        submissions.set(*submissions + 1);
    };
    html! { <form class={class.clone()} aria-label={label.clone()} {onsubmit}>{children.clone()}</form> }
}
