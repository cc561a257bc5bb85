use gloo_timers::callback::Interval;
use yew::prelude::*;

use crate::playground::{Playground, use_playground};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub doing: Option<&'static str>,
}

/// Says what a worker is at and for how long, and offers to stop it.
#[component]
pub fn Busy(props: &Props) -> Html {
    let playground = use_playground();
    let seconds = use_state_eq(|| 0);
    use_effect_with(props.doing, {
        let seconds = seconds.setter();
        move |doing| {
            seconds.set(0);
            let mut ticks = 1..;
            let clock = doing.map(|_| Interval::new(1000, move || seconds.set(ticks.next().unwrap_or_default())));
            move || drop(clock)
        }
    });
    html! {
        if let Some(doing) = props.doing {
            <div class="busy" role="status">
                <span class="spinner" />
                {format!("{doing}…")}
                if *seconds > 0 {
                    <span class="dialog-hint" aria-hidden="true">{format!("{} s", *seconds)}</span>
                }
                <button type="button" class="button" onclick={playground.callback(Playground::cancel)}>{"Stop"}</button>
            </div>
        }
    }
}
