use liftlab::protocol::Side;
use yew::prelude::*;

use crate::browser;
use crate::components::widgets::{Glyph, Segments, Tool};
use crate::experiment::Experiment;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub experiment: Experiment,
}

/// Moves forward and back through one side's run, and shows the values there.
#[component]
pub fn Stepper(Props { experiment }: &Props) -> Html {
    let side = experiment.pause.map_or(Side::After, |(side, _)| side);
    let Some(total) = experiment.report(side).map(|report| report.steps) else { return Html::default() };
    let step = experiment.pause.map_or(total, |(_, step)| step);
    let pause = experiment.pause.setter();
    let go = Callback::from(move |(side, step): (Side, u64)| pause.set(Some((side, step))));
    let to = |step: u64| go.reform(move |_: MouseEvent| (side, step));
    html! {
        <section class="stepper" aria-label="Stepping">
            <div class="toolbar">
                <h3 class="caption">{"Step through"}</h3>
                <span class="spacer" />
                if experiment.report(Side::Before).is_some() {
                    <Segments label="Side" choices={&["Before", "After"][..]} chosen={side as usize}
                        onchange={go.reform(|index: usize| ([Side::Before, Side::After][index], 0))} />
                }
            </div>
            <div class="toolbar">
                <Tool glyph={Glyph::First} label="To the start" onclick={to(0)} />
                <Tool glyph={Glyph::Left} label="Step back" onclick={to(step.saturating_sub(1))} />
                <input class="slider" type="range" aria-label="Instructions run" min="0" max={total.to_string()}
                    value={step.to_string()}
                    oninput={go.reform(move |event: InputEvent| (side, browser::value_of(&event).parse().unwrap_or(0)))} />
                <Tool glyph={Glyph::Right} label="Step forward" onclick={to(total.min(step + 1))} />
                <span class="faint figure">{format!("{step} of {total}")}</span>
            </div>
            if let Some(moment) = experiment.moment(side) {
                <p class="dialog-hint">{format!("Next, in {} of @{}:", moment.block, moment.function)}</p>
                <code class="next-instruction">{&moment.instruction}</code>
                <dl class="values">
                    for (name, value) in moment.values.iter().rev() {
                        <dt class="code value clipped">{name}</dt>
                        <dd class="code">{value}</dd>
                    }
                </dl>
            }
        </section>
    }
}
