//! The code: before and after, scrolling together. Only the rows near the viewport exist.

mod heading;
mod keys;
mod line;
mod notation;
mod overlay;
mod pane;
mod scrolling;
mod wrapping;

use std::rc::Rc;

use gloo_events::EventListener;
use liftlab::protocol::{Layout, Rows, Side};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use self::heading::Heading;
pub use self::line::{CodeLine, mark_class, numbers};
pub use self::overlay::Overlay;
use self::pane::Pane;
use self::scrolling::Scrolling;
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

    let width = use_width(&panes[1]);
    let digits = comparison.rows.max(1000).ilog10() as usize + 1;
    // The margins take about as much room as the numbers in them and five characters.
    let columns = ((f64::from(width) / playground.column_width()) as usize).saturating_sub(digits + 5);
    let scrolling = use_mut_ref(Scrolling::default);
    scrolling.borrow_mut().update(scene, &rows, columns, row_height);

    let look = {
        let (playground, scene, rows, setter) = (playground.clone(), scene.clone(), rows.clone(), scrolled_to.setter());
        let (after, scrolling) = (panes[1].clone(), scrolling.clone());
        Callback::from(move |is_scrolling: bool| {
            let Some(pane) = after.cast::<Element>() else { return };
            let viewport = viewport_of(&pane, &mut scrolling.borrow_mut(), row_height);
            let has_moved = playground.viewport.replace(viewport).top != viewport.top;
            let (wanted, total) = (viewport.window(), scene.outline.comparison.rows);
            if !viewport.is_within(rows.first..rows.first + rows.rows.len(), total, is_scrolling && has_moved) {
                let (playground, scene, setter) = (playground.clone(), scene.clone(), setter.clone());
                spawn_local(async move { setter.set(playground.rows(wanted).await.map(|rows| (scene, rows))) });
            }
        })
    };
    use_effect({
        let (panes, scrolling) = (panes.clone(), scrolling.clone());
        move || {
            if std::mem::take(&mut scrolling.borrow_mut().is_due) {
                scroll_to(&panes, scrolling.borrow().top as i32);
            }
        }
    });
    use_effect_with((scene.clone(), width), {
        let (panes, look) = (panes.clone(), look.clone());
        move |_| {
            let is_current = Rc::new(());
            let watch = Rc::downgrade(&is_current);
            // Asking a pane for its size or place makes the browser lay it out, so that waits until it has anyway.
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
        let (playground, panes, scrolling) = (playground.clone(), panes.clone(), scrolling.clone());
        move |row| {
            let viewport = row.as_ref().map(|row| playground.viewport.get().showing(**row));
            viewport.into_iter().for_each(|viewport| scroll_to(&panes, scrolling.borrow().top_of(viewport.top) as i32));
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
        look.reform(move |event: Event| {
            scroll_to(&panes, event.target_unchecked_into::<Element>().scroll_top());
            true
        })
    };
    let oncursor = {
        let (panes, scrolling) = (panes.clone(), scrolling.clone());
        Callback::from(move |row: usize| {
            let Some(pane) = panes[1].cast::<Element>() else { return };
            let [top, bottom] = [row, row + 1].map(|row| scrolling.borrow().top_of(row) as i32);
            scroll_to(&panes, pane.scroll_top().max(bottom - pane.client_height()).min(top));
        })
    };
    let [above, height] = [rows.first, comparison.rows].map(|row| scrolling.borrow().top_of(row));
    let pane = |side: Option<Side>, caption: &'static str, scroller: &NodeRef| {
        html! {
            <Pane {side} {caption} rows={rows.clone()} total={comparison.rows} overlay={overlay.clone()}
                {columns} {above} {height} scroller={scroller.clone()} onscroll={&onscroll} oncursor={&oncursor}>
                <Heading {side} {caption} outline={outline.clone()} topic={scene.topic.clone()} />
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

/// An element's width in pixels, which is zero until it has been laid out.
#[hook]
fn use_width(element: &NodeRef) -> i32 {
    let width = use_state_eq(|| 0);
    use_effect_with((element.clone(), width.setter()), |(element, width)| {
        let (element, width) = (element.cast::<Element>(), width.clone());
        let measured = element.clone();
        let measure = Closure::<dyn Fn()>::new(move || width.set(measured.as_ref().map_or(0, Element::client_width)));
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).expect("it is given a function");
        element.iter().for_each(|element| observer.observe(element));
        move || {
            observer.disconnect();
            drop(measure);
        }
    });
    *width
}

fn viewport_of(pane: &Element, scrolling: &mut Scrolling, row_height: usize) -> Viewport {
    let [offset, height] = [pane.scroll_top(), pane.client_height()].map(|pixels| pixels.max(0) as usize);
    scrolling.top = offset;
    scrolling.is_at_end = offset > 0 && offset + height + 1 >= pane.scroll_height() as usize;
    let top = scrolling.row_at(offset);
    let around = browser::document().document_element().map_or(0, |root| root.client_height()) - pane.client_height();
    Viewport {
        top,
        rows: height / row_height,
        seen: scrolling.row_at(offset + height) - top,
        hidden: (((around - CHROME).max(0) as usize).div_ceil(row_height)).min(10),
    }
}

fn scroll_to(panes: &[NodeRef], top: i32) {
    for pane in panes.iter().filter_map(NodeRef::cast::<Element>).filter(|pane| pane.scroll_top() != top) {
        pane.set_scroll_top(top);
    }
}
