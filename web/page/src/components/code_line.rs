use liftlab::protocol::{Command, Line, Mark, Side, Span, Style};
use yew::prelude::*;

use crate::browser;
use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
    pub row: usize,
    /// `None` where only the other side has a line.
    pub line: Option<Line>,
}

#[component]
pub fn CodeLine(props: &Props) -> Html {
    let playground = use_playground();
    let Some(line) = &props.line else { return html! { <div class="line gap" /> } };
    let (side, row) = (props.side, props.row);
    let onclick = playground.callback(move |playground| {
        if !browser::has_selection() {
            playground.perform(Command::Follow { side, row });
        }
    });
    html! {
        <div class={classes!("line", mark_class(line.mark), line.followed.then_some("followed"))} {onclick}>
            <span class="gutter" data-number={line.number.to_string()} />
            <code>{for line.spans.iter().map(span)}</code>
            if let Some(copy) = &line.copy {
                <span class="copy">{copy}</span>
            }
        </div>
    }
}

fn span(span: &Span) -> Html {
    let class = classes!(style_class(span.style), span.differs.then_some("differs"));
    if class.is_empty() {
        html! { {&span.text} }
    } else {
        html! { <span {class}>{&span.text}</span> }
    }
}

fn mark_class(mark: Mark) -> Option<&'static str> {
    match mark {
        Mark::Added => Some("added"),
        Mark::Removed => Some("removed"),
        Mark::Changed => Some("changed"),
        Mark::Moved => Some("moved"),
        _ => None,
    }
}

fn style_class(style: Style) -> Option<&'static str> {
    match style {
        Style::Opcode => Some("opcode"),
        Style::Keyword => Some("keyword"),
        Style::Type => Some("type"),
        Style::Value => Some("value"),
        Style::Global => Some("global"),
        Style::Label => Some("label"),
        Style::Literal => Some("literal"),
        Style::Aside => Some("aside"),
        _ => None,
    }
}
