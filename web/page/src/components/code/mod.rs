//! The code: before and after, scrolling together. Only the rows near the viewport exist.

mod heading;
mod keys;
mod line;
mod overlay;
mod pane;

use std::rc::Rc;

use gloo_events::EventListener;
use liftlab::protocol::{Layout, Rows, Side};
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use self::heading::Heading;
pub use self::line::{CodeLine, mark_class, numbers};
pub use self::overlay::Overlay;
use self::pane::Pane;
use crate::browser;
use crate::playground::{Viewport, use_playground};
use crate::state::{Same, Scene};

/// The pixels above and below the code when the footer is at its smallest.
const CHROME: i32 = 190;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scene: Scene,
    pub overlay: Rc<Overlay>,
    pub reveal: Option<Same<usize>>,
}

#[component]
pub fn ComparisonView(Props { scene, overlay, reveal }: &Props) -> Html {
    let playground = use_playground();
    let (outline, comparison) = (&scene.outline, &scene.outline.comparison);
    let row_height = playground.row_height();
    let panes = [use_node_ref(), use_node_ref()];
    // A scene comes with its first rows. These are the ones that scrolling has called for since.
    let scrolled_to = use_state(|| None::<(Scene, Rc<Rows>)>);
    let rows = scrolled_to.as_ref().filter(|(of, _)| of == scene).map_or(&scene.rows, |(_, rows)| rows).clone();

    let look = {
        let (playground, scene, rows, setter) = (playground.clone(), scene.clone(), rows.clone(), scrolled_to.setter());
        let after = panes[1].clone();
        Callback::from(move |is_scrolling: bool| {
            let Some(viewport) = after.cast().map(|pane| viewport_of(&pane, row_height)) else { return };
            playground.viewport.set(viewport);
            let (wanted, total) = (viewport.window(), scene.outline.comparison.rows);
            if !viewport.is_within(rows.first..rows.first + rows.rows.len(), total, is_scrolling) {
                let (playground, scene, setter) = (playground.clone(), scene.clone(), setter.clone());
                spawn_local(async move { setter.set(playground.rows(wanted).await.map(|rows| (scene, rows))) });
            }
        })
    };
    use_effect_with(scene.clone(), {
        let (playground, panes, look) = (playground.clone(), panes.clone(), look.clone());
        move |scene| {
            // Asking a pane for its size or place makes the browser lay it out, so that waits until it has anyway.
            if let Some(top) = scene.top.filter(|&top| top != playground.viewport.get().top) {
                scroll_to(&panes, (top * row_height) as i32);
            }
            let is_current = Rc::new(());
            let watch = Rc::downgrade(&is_current);
            spawn_local(async move {
                browser::after_paint().await;
                if let Some(pane) = watch.upgrade().and(panes[1].cast::<Element>()) {
                    scroll_to(&panes, pane.scroll_top());
                    look.emit(false);
                }
            });
            move || drop(is_current)
        }
    });
    use_effect_with(reveal.clone(), {
        let (playground, panes, total) = (playground.clone(), panes.clone(), comparison.rows);
        move |row| {
            let viewport = row.as_ref().map(|row| playground.viewport.get().showing(**row, total));
            viewport.into_iter().for_each(|viewport| scroll_to(&panes, (viewport.top * row_height) as i32));
        }
    });
    use_effect({
        let look = look.clone();
        move || {
            let listener = EventListener::new(&browser::window(), "resize", move |_| look.emit(false));
            move || drop(listener)
        }
    });

    let onscroll = {
        let panes = panes.clone();
        let playground = playground.clone();
        look.reform(move |event: Event| {
            let pane: Element = event.target_unchecked_into();
            scroll_to(&panes, pane.scroll_top());
            viewport_of(&pane, row_height).top != playground.viewport.get().top
        })
    };
    let pane = |side: Option<Side>, caption: &'static str, scroller: &NodeRef| {
        html! {
            <Pane {side} {caption} rows={rows.clone()} total={comparison.rows} overlay={overlay.clone()}
                scroller={scroller.clone()} onscroll={&onscroll}>
                <Heading {side} {caption} outline={outline.clone()} />
            </Pane>
        }
    };
    let (has_two_sides, is_unified) = (comparison.before.is_some(), comparison.layout == Layout::Unified);
    let caption = if outline.place.step == 0 && !has_two_sides { "Input" } else { "After" };
    html! {
        <div class={classes!("comparison", comparison.tally.is_none().then_some("translation"), is_unified.then_some("unified"))}>
            if has_two_sides && !is_unified {
                {pane(Some(Side::Before), "Before", &panes[0])}
            }
            {pane((!has_two_sides || !is_unified).then_some(Side::After), caption, &panes[1])}
        </div>
    }
}

fn viewport_of(pane: &Element, row_height: usize) -> Viewport {
    let [top, rows] = [pane.scroll_top(), pane.client_height()].map(|pixels| pixels.max(0) as usize / row_height);
    let around = browser::document().document_element().map_or(0, |root| root.client_height()) - pane.client_height();
    Viewport { top, rows, hidden: (((around - CHROME).max(0) as usize).div_ceil(row_height)).min(10) }
}

fn scroll_to(panes: &[NodeRef], top: i32) {
    for pane in panes.iter().filter_map(NodeRef::cast::<Element>).filter(|pane| pane.scroll_top() != top) {
        pane.set_scroll_top(top);
    }
}
