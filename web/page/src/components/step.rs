use std::rc::Rc;

use liftlab::protocol::{Command, Place, StepEntry};
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::icon::{Glyph, Icon};
use super::verdict_badge::VerdictBadge;
use crate::playground::use_playground;
use crate::verdicts::Verdicts;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub entry: StepEntry,
    /// The place that is shown, which may be in another step.
    pub place: Place,
    pub verdicts: Rc<Verdicts>,
}

/// One step, with its parts folded under it and the branches that compete with it.
#[component]
pub fn Step(props: &Props) -> Html {
    let playground = use_playground();
    let Props { entry, place, verdicts } = props;
    let is_unfolded = use_state_eq(|| false);
    let item = use_node_ref();
    use_effect_with((place.step == entry.step).then_some(*place), {
        let (item, is_unfolded) = (item.clone(), is_unfolded.setter());
        move |place| {
            let (Some(place), Some(item)) = (place, item.cast::<Element>()) else { return };
            if place.part.is_some() {
                is_unfolded.set(true);
            }
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            item.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });

    let show = |place| playground.command(Command::Show { place });
    let current = |candidate: Place| (candidate == *place).then_some("step");
    let result = Place::after(entry.step);
    let part = |part| Place { step: entry.step, part: Some(part) };
    let toggle = {
        let is_unfolded = is_unfolded.clone();
        move |_| is_unfolded.set(!*is_unfolded)
    };
    html! {
        // A step is made after its ancestors, so along one branch the numbers rise.
        <li class={classes!("step", (entry.step > place.step).then_some("undone"))} ref={item}>
            <button class="step-button" aria-current={current(result)} onclick={show(result)}>
                <span class="step-title">{&entry.title}</span>
                <VerdictBadge standing={verdicts.standing(entry, None)} />
                if entry.recorded {
                    <span class="badge">{"recorded"}</span>
                }
                <span class="step-detail">{&entry.detail}</span>
            </button>
            if !entry.parts.is_empty() {
                <button class="step-fold" aria-expanded={is_unfolded.to_string()} onclick={toggle}
                    aria-label={format!("Passes within {} ({})", entry.title, entry.parts.len())}>
                    {entry.parts.len()}<Icon glyph={Glyph::Chevron} />
                </button>
            }
            if *is_unfolded {
                for inner in &entry.parts {
                    <button class="step-part" aria-current={current(part(inner.part))} onclick={show(part(inner.part))}>
                        {&inner.title}
                        <VerdictBadge standing={verdicts.standing(entry, Some(inner.part))} />
                    </button>
                }
            }
            for branch in &entry.branches {
                <button class="step-branch" title="Go to this other branch" onclick={show(Place::after(branch.step))}>
                    <Icon glyph={Glyph::Branch} />
                    <span>{format!("or {} {}", branch.title, branch.detail)}</span>
                </button>
            }
        </li>
    }
}
