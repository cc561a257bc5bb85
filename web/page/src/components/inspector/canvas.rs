use std::collections::BTreeMap;
use std::rc::Rc;

use liftlab::protocol::{Drawing, Edge, LoopBox, Mark, Node, Rect, Side};
use yew::prelude::*;

use super::camera::Camera;
use crate::components::code::{Overlay, mark_class};

/// What is this near to the view is drawn too.
const SLACK: f64 = 60.0;
/// Below this scale no text can be read, and none is drawn.
const LEAST_FOR_TEXT: f64 = 0.3;

/// The part of a drawing that is in view. Its pane listens for it, and knows a node by `data-block`.
pub fn picture(drawing: &Drawing, camera: Camera, overlay: &Rc<Overlay>, selected: Option<&str>) -> Html {
    let is_near = |edge: &&Edge| {
        let [from, to] = [edge.from, edge.to].map(|node| drawing.nodes[node].rect);
        let (y, bottom) = (from.y.min(to.y), (from.y + from.height).max(to.y + to.height));
        camera.sees(Rect { x: 0, y, width: drawing.width, height: bottom - y }, SLACK)
    };
    // A switch has thousands of edges in view, so all that look alike are one element.
    let mut bundles: BTreeMap<(bool, &str), [String; 2]> = BTreeMap::new();
    for edge in drawing.edges.iter().filter(is_near) {
        let ends = [edge.from, edge.to].map(|node| &drawing.nodes[node].block);
        let is_taken = overlay.path.windows(2).any(|step| [&step[0], &step[1]] == ends);
        let [paths, heads] = bundles.entry((is_taken, edge.kind.word())).or_default();
        paths.push_str(&edge.path);
        heads.push_str(&edge.head);
    }
    let bundle = |((is_taken, kind), [paths, heads]): ((bool, &'static str), [String; 2])| {
        html! {
            <g class={classes!("edge", kind, is_taken.then_some("on-path"))}>
                <path d={paths} />
                <path class="head" d={heads} />
            </g>
        }
    };
    let nodes = drawing.nodes.iter().enumerate().filter(|(_, node)| camera.sees(node.rect, SLACK));
    html! {
        <g transform={format!("translate({:.1} {:.1}) scale({:.3})", camera.x, camera.y, camera.scale)}>
            <g>{for drawing.loops.iter().filter(|frame| camera.sees(frame.rect, SLACK)).map(loop_box)}</g>
            <g>{for bundles.into_iter().map(bundle)}</g>
            <g>{for nodes.map(|(index, node)| block(index, node, overlay, selected, camera.scale >= LEAST_FOR_TEXT))}</g>
        </g>
    }
}

fn loop_box(frame: &LoopBox) -> Html {
    html! {
        <g class="loop-box" data-loop={frame.header.clone()} transform={place(frame.rect)}>
            {shape(frame.rect)}
            <text x="8" y="14">{"loop…"}</text>
        </g>
    }
}

fn block(index: usize, node: &Node, overlay: &Overlay, selected: Option<&str>, has_text: bool) -> Html {
    let count = overlay.count(Side::After, &node.block);
    let class = classes!(
        "node",
        mark_class(node.mark),
        node.followed.then_some("followed"),
        (selected == Some(&node.block)).then_some("selected"),
        overlay.path.contains(&node.block).then_some("on-path"),
        overlay.moment_in(Side::After, &node.block).map(|_| "runs-next"),
        (count == Some(0)).then_some("unreached"),
    );
    let sign = match node.mark {
        Mark::Added => Some("+"),
        Mark::Changed => Some("~"),
        _ => None,
    };
    let detail = count.map_or_else(|| node.detail.clone(), |count| format!("entered {count}×"));
    let middle = (node.rect.width / 2).to_string();
    html! {
        <g key={index} {class} data-block={node.block.clone()} transform={place(node.rect)}>
            {shape(node.rect)}
            if has_text {
                <text class="node-label" x={middle.clone()} y="16">{&node.label}</text>
                <text class="node-detail" x={middle} y="30">{detail}</text>
                if let Some(sign) = sign {
                    <circle r="6" cx="1" cy="1" />
                    <text class="node-sign" x="1" y="4.5">{sign}</text>
                }
            }
        </g>
    }
}

fn place(rect: Rect) -> String {
    format!("translate({} {})", rect.x, rect.y)
}

fn shape(rect: Rect) -> Html {
    html! { <rect width={rect.width.to_string()} height={rect.height.to_string()} rx="6" /> }
}
