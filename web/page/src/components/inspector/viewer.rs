use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use liftlab::protocol::{Drawing, Rect, Reply};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::camera::Camera;
use super::canvas;
use crate::browser;
use crate::components::code::Overlay;
use crate::components::widgets::{Glyph, Tool};
use crate::playground::{Playground, use_playground};
use crate::state::{DialogKind, Same};

const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 60.0;
/// A press that moves less than this many pixels is a click.
const CLICK_SLACK: f64 = 4.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub reply: Same<Reply>,
    pub overlay: Rc<Overlay>,
    pub selected: Option<Rc<str>>,
    pub function: Option<String>,
}

fn drawing_in(reply: &Reply) -> Option<&Drawing> {
    if let Reply::Graph(drawing) = reply { Some(drawing) } else { None }
}

fn rect_of(drawing: &Drawing, block: Option<&str>) -> Option<Rect> {
    drawing.nodes.iter().find(|node| Some(&*node.block) == block).map(|node| node.rect)
}

/// Pans and zooms a drawing. When the drawing changes, the selected block stays where it is.
#[component]
pub fn Viewer(Props { reply, overlay, selected, function }: &Props) -> Html {
    let playground = use_playground();
    let (frame, camera, shown) = (use_node_ref(), use_state_eq(Camera::default), use_mut_ref(|| None::<Same<Reply>>));
    let pressed = use_mut_ref(|| None::<((f64, f64), Camera)>);
    let size = {
        let frame = frame.clone();
        move || {
            frame
                .cast::<Element>()
                .map_or((0.0, 0.0), |frame| (frame.client_width().into(), frame.client_height().into()))
        }
    };
    use_effect_with(reply.clone(), {
        let (camera, selected, size) = (camera.clone(), selected.clone(), size.clone());
        move |reply| {
            let (old, Some(new)) = (shown.replace(Some(reply.clone())), drawing_in(reply)) else { return };
            let old = old.as_deref().and_then(drawing_in).filter(|old| old.title == new.title);
            let kept =
                old.and_then(|old| match rect_of(old, selected.as_deref()).zip(rect_of(new, selected.as_deref())) {
                    Some((from, to)) => Some(camera.keeping(from, to)),
                    None => ((old.width, old.height) == (new.width, new.height)).then_some(*camera),
                });
            camera.set(kept.map_or_else(|| Camera::at_start(new, size()), |kept| Camera { size: size(), ..kept }));
        }
    });
    // Yew's own listeners are passive, so they could not keep the page from zooming too.
    use_effect_with((frame.clone(), *camera), {
        let (setter, size) = (camera.setter(), size.clone());
        move |(frame, camera)| {
            let (camera, options) = (*camera, EventListenerOptions::enable_prevent_default());
            let listener = frame.cast::<Element>().map(|frame| {
                EventListener::new_with_options(&frame.clone(), "wheel", options, move |event| {
                    event.prevent_default();
                    setter.set(turned(Camera { size: size(), ..camera }, event.unchecked_ref(), &frame));
                })
            });
            move || drop(listener)
        }
    });
    let Some(drawing) = drawing_in(reply) else { return Html::default() };

    let at = |event: &MouseEvent| (f64::from(event.client_x()), f64::from(event.client_y()));
    let onpointerdown = {
        let (pressed, camera, size) = (pressed.clone(), *camera, size.clone());
        move |event: PointerEvent| _ = pressed.replace(Some((at(&event), Camera { size: size(), ..camera })))
    };
    let onpointermove = {
        let (pressed, camera) = (pressed.clone(), camera.setter());
        move |event: PointerEvent| {
            if let Some((start, then)) = pressed.borrow().filter(|_| event.buttons() == 1) {
                camera.set(then.panned(at(&event).0 - start.0, at(&event).1 - start.1));
            }
        }
    };
    let onclick = {
        let (playground, function) = (playground.clone(), function.clone().unwrap_or_default());
        move |event: MouseEvent| {
            let moved = pressed.take().map_or(0.0, |(start, _)| (at(&event).0 - start.0).hypot(at(&event).1 - start.1));
            let under = |name: &str| {
                browser::closest(&event, &format!("[{name}]"))?.get_attribute(name).filter(|_| moved < CLICK_SLACK)
            };
            if let Some(block) = under("data-block") {
                playground.select_block(block);
            } else if let Some(header) = under("data-loop") {
                playground.show_dialog(Some(DialogKind::Loop { function: function.clone(), header }));
            }
        }
    };
    let press = {
        let (reply, camera, selected) = (reply.clone(), camera.clone(), selected.clone());
        Callback::from(move |key: String| {
            let now = Camera { size: size(), ..*camera };
            let moved =
                drawing_in(&reply).and_then(|drawing| keyed(&key, now, drawing, selected.as_deref(), &playground));
            moved.map(|moved| camera.set(moved)).is_some()
        })
    };
    let tool = |glyph, label: &'static str, key: &'static str| {
        let press = press.clone();
        html! { <Tool {glyph} {label} shortcut={key} onclick={Callback::from(move |_| _ = press.emit(key.to_owned()))} /> }
    };
    let tools = html! { <>{tool(Glyph::Plus, "Zoom in", "+")}{tool(Glyph::Dash, "Zoom out", "-")}{tool(Glyph::Fit, "Fit", "0")}</> };
    let onkeydown = move |event: KeyboardEvent| {
        if !event.ctrl_key() && !event.meta_key() && press.emit(event.key()) {
            event.prevent_default();
        }
    };
    html! {
        <div class="graph-frame" ref={frame}>
            <svg class="graph" role="img" aria-label={drawing.title.clone()} tabindex="0"
                {onpointerdown} {onpointermove} {onclick} {onkeydown}>
                {canvas::picture(drawing, *camera, overlay, selected.as_deref())}
            </svg>
            <div class="graph-tools">{tools}</div>
        </div>
    }
}

/// The wheel pans, and with Ctrl, as which a pinch also comes, it zooms.
fn turned(camera: Camera, event: &WheelEvent, frame: &Element) -> Camera {
    let (corner, lines) = (frame.get_bounding_client_rect(), if event.delta_mode() == 0 { 1.0 } else { 16.0 });
    let point = (f64::from(event.client_x()) - corner.left(), f64::from(event.client_y()) - corner.top());
    match event.ctrl_key() || event.meta_key() {
        true => camera.zoomed((-(lines * event.delta_y()).clamp(-25.0, 25.0) / 100.0).exp(), point),
        false => camera.panned(-lines * event.delta_x(), -lines * event.delta_y()),
    }
}

fn keyed(
    key: &str,
    camera: Camera,
    drawing: &Drawing,
    selected: Option<&str>,
    playground: &Playground,
) -> Option<Camera> {
    let at = drawing.nodes.iter().rposition(|node| Some(&*node.block) == selected);
    let select = |index: usize| {
        let node = drawing.nodes.get(index)?;
        playground.select_block(node.block.clone());
        Some(camera.showing(node.rect))
    };
    match key {
        "ArrowLeft" => Some(camera.panned(PAN_STEP, 0.0)),
        "ArrowRight" => Some(camera.panned(-PAN_STEP, 0.0)),
        "ArrowUp" => Some(camera.panned(0.0, PAN_STEP)),
        "ArrowDown" => Some(camera.panned(0.0, -PAN_STEP)),
        "+" | "=" => Some(camera.zoomed(ZOOM_STEP, camera.centre())),
        "-" => Some(camera.zoomed(1.0 / ZOOM_STEP, camera.centre())),
        "0" => Some(Camera::fitting(drawing, camera.size)),
        "n" => select(at.map_or(0, |at| at + 1)).or(Some(camera)),
        "p" => select(at.unwrap_or(0).saturating_sub(1)),
        _ => None,
    }
}
