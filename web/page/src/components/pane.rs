use std::rc::Rc;

use liftlab::protocol::{Rows, Side};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::code_line::CodeLine;

/// In pixels. The style sheet takes it from here.
pub const ROW_HEIGHT: usize = 20;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
    pub caption: &'static str,
    pub title: AttrValue,
    /// The window that exists, of `total` rows.
    pub rows: Rc<Rows>,
    pub total: usize,
    pub scroller: NodeRef,
    pub onscroll: Callback<Event>,
    /// Shown at the end of the heading.
    #[prop_or_default]
    pub children: Html,
}

/// One side of a comparison.
#[component]
pub fn Pane(props: &Props) -> Html {
    // The content security policy forbids `style` attributes, but not setting properties.
    use_effect_with((props.scroller.clone(), props.rows.first, props.total), |(scroller, first, total)| {
        let Some(style) = scroller.cast::<HtmlElement>().map(|scroller| scroller.style()) else { return };
        for (name, rows) in [("--row", 1), ("--above", *first), ("--total", *total)] {
            style.set_property(name, &format!("{}px", rows * ROW_HEIGHT)).ok();
        }
    });

    let Props { side, caption, rows, .. } = props;
    let shown = (rows.first..props.total).zip(&rows.rows);
    html! {
        <section class="pane" aria-label={*caption}>
            <header class="pane-header">
                <h2 class="caption">{*caption}</h2>
                <span class="pane-title">{&props.title}</span>
                {props.children.clone()}
            </header>
            <div class="pane-scroller" tabindex="0" data-scrolls="" ref={&props.scroller} onscroll={&props.onscroll}>
                <div class="pane-lines">
                    for (row, lines) in shown {
                        <CodeLine key={row} {row} side={*side} line={lines.side(*side).cloned()} />
                    }
                </div>
            </div>
        </section>
    }
}
