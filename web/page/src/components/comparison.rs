use std::rc::Rc;

use gloo_events::EventListener;
use liftlab::protocol::{Command, Outline, Rows, Side, Tally};
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use super::pane::{Pane, ROW_HEIGHT};
use crate::browser;
use crate::playground::use_playground;

/// Rows are fetched from a multiple of this, so that most scrolling fetches nothing.
const STRIDE: usize = 8;
/// The rows that are shown above the first change, if that is far enough down to need scrolling.
const CONTEXT: usize = 4;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
}

/// Before and after, scrolling together. Only the rows near the viewport exist.
#[component]
pub fn ComparisonView(props: &Props) -> Html {
    let playground = use_playground();
    let comparison = &props.outline.comparison;
    let toggle_layout = playground.command(Command::Layout { result_only: !comparison.result_only });
    let panes = [use_node_ref(), use_node_ref()];
    let window = use_state_eq(|| (0, 0));
    let rows = use_state(|| Rc::new(Rows::default()));

    let subject = (props.outline.name.clone(), props.outline.place, props.outline.function.clone(), comparison.rows);
    use_effect_with(subject, {
        let (panes, focus) = (panes.clone(), comparison.focus);
        move |_| {
            let visible = panes[1].cast().map_or(0, |pane| visible_rows(&pane));
            let top = if focus < visible / 2 { 0 } else { focus.saturating_sub(CONTEXT) };
            scroll_to(&panes, (top * ROW_HEIGHT) as i32);
        }
    });
    // The address tells outlines apart: two that are equal may still stand for different rows.
    use_effect_with((props.outline.clone(), Rc::as_ptr(&props.outline), *window), {
        let (after, rows) = (panes[1].clone(), rows.setter());
        move |_| {
            let Some((first, count)) = after.cast().map(|pane| window_of(&pane)) else { return };
            spawn_local(async move {
                if let Some(fetched) = playground.rows(first, count).await {
                    rows.set(Rc::new(fetched));
                }
            });
        }
    });

    use_effect_with((panes[1].clone(), window.setter()), |(after, window)| {
        let (after, window) = (after.clone(), window.clone());
        let listener = EventListener::new(&browser::window(), "resize", move |_| {
            after.cast().iter().for_each(|pane| window.set(window_of(pane)));
        });
        move || drop(listener)
    });

    let onscroll = |other: &NodeRef| {
        let (other, window) = (other.clone(), window.setter());
        Callback::from(move |event: Event| {
            let pane: Element = event.target_unchecked_into();
            scroll_to(std::slice::from_ref(&other), pane.scroll_top());
            window.set(window_of(&pane));
        })
    };
    let is_input = props.outline.place.step == 0;
    html! {
        <div class="comparison">
            if let Some(title) = &comparison.before {
                <Pane side={Side::Before} caption="Before" title={title.clone()} rows={(*rows).clone()}
                    total={comparison.rows} scroller={panes[0].clone()} onscroll={onscroll(&panes[1])} />
            }
            <Pane side={Side::After} caption={if is_input { "Input" } else { "After" }} title={comparison.after.clone()}
                rows={(*rows).clone()} total={comparison.rows} scroller={panes[1].clone()}
                onscroll={onscroll(&panes[0])}>
                {comparison.tally.map(tally)}
                if !is_input {
                    <label class="layout">
                        {"Diff"}
                        <input class="switch" type="checkbox" checked={!comparison.result_only}
                            onchange={toggle_layout} />
                    </label>
                }
            </Pane>
        </div>
    }
}

/// The first row to fetch, and how many: those in view, and a stride to spare each way.
fn window_of(pane: &Element) -> (usize, usize) {
    let top = pane.scroll_top().max(0) as usize / ROW_HEIGHT;
    ((top / STRIDE).saturating_sub(1) * STRIDE, visible_rows(pane) + 3 * STRIDE)
}

fn visible_rows(pane: &Element) -> usize {
    pane.client_height().max(0) as usize / ROW_HEIGHT
}

fn scroll_to(panes: &[NodeRef], top: i32) {
    for pane in panes.iter().filter_map(NodeRef::cast::<Element>).filter(|pane| pane.scroll_top() != top) {
        pane.set_scroll_top(top);
    }
}

fn tally(tally: Tally) -> Html {
    let counts =
        [("added", tally.added), ("removed", tally.removed), ("changed", tally.changed), ("moved", tally.moved)];
    html! {
        <span class="tally">
            for (word, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
                <span class={word}>{format!("{count} {word}")}</span>
            }
        </span>
    }
}
