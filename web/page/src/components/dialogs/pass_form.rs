use liftlab::protocol::{OptionKind, PassInfo};
use yew::prelude::*;

use super::option_control::OptionControl;
use crate::components::widgets::Prose;
use crate::forms::change;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub pass: PassInfo,
    /// Gets the pass with its options, as a pipeline spells it.
    pub onchange: Callback<String>,
}

/// What a pass does, and a control for each of its options.
#[component]
pub fn PassForm(props: &Props) -> Html {
    let pass = &props.pass;
    let values = use_state_eq(|| vec![None; pass.options.len()]);
    let set = |index: usize| {
        let (pass, onchange) = (pass.clone(), props.onchange.clone());
        change(&values, move |values, value| {
            values[index] = value;
            onchange.emit(spell(&pass, values));
        })
    };
    html! {
        <div class="pass-form">
            <h3 class="code">{&pass.name}</h3>
            <p><Prose text={pass.summary.clone()} /></p>
            if !pass.prerequisites.is_empty() {
                <p class="dialog-hint">{format!("Runs {} first, where needed.", pass.prerequisites.join(", "))}</p>
            }
            for (index, option) in pass.options.iter().enumerate() {
                <OptionControl option={option.clone()} onchange={set(index)} />
            }
        </div>
    }
}

fn spell(pass: &PassInfo, values: &[Option<String>]) -> String {
    let given = pass.options.iter().zip(values).filter_map(|(option, value)| match (&option.kind, value.as_ref()?) {
        (OptionKind::Flag, _) => Some(option.name.clone()),
        (_, value) => Some(format!("{}={value}", option.name)),
    });
    let options = given.collect::<Vec<_>>().join(";");
    if options.is_empty() { pass.name.clone() } else { format!("{}<{options}>", pass.name) }
}
