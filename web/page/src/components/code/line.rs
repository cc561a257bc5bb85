use liftlab::protocol::{Line, Mark, Side, Span, Style};
use yew::prelude::*;

use super::overlay::Notes;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
    /// `None` where only the other side has a line. Its number is not drawn here.
    pub line: Option<Line>,
    /// Where it is wrapped, and how many lines its row takes past the first.
    #[prop_or_default]
    pub breaks: Vec<usize>,
    #[prop_or_default]
    pub extra_lines: usize,
    #[prop_or_default]
    pub notes: Notes,
    /// The name of the value under the pointer if this line mentions it, and whether it is defined here.
    #[prop_or_default]
    pub mention: Option<(AttrValue, bool)>,
    #[prop_or_default]
    pub has_cursor: bool,
}

/// Its pane listens for it. Nothing in it depends on its row, so a line that only moves is not drawn again.
#[component]
pub fn CodeLine(props: &Props) -> Html {
    let Props { notes, mention, .. } = props;
    let cursor = props.has_cursor.then_some("cursor");
    let padding = (props.breaks.len()..props.extra_lines).map(|_| line_break());
    let Some(line) = &props.line else {
        return html! { <div class={classes!("line", "gap", cursor)}>{for padding}</div> };
    };
    let class = classes!(
        "line",
        mark_class(line.mark),
        (props.side == Side::Before).then_some("old"),
        line.followed.then_some("followed"),
        notes.runs_next.then_some("runs-next"),
        notes.is_on_path.then_some("on-path"),
        cursor,
    );
    let mut end = 0;
    let span = |span: &Span| {
        let start = end;
        end += span.text.len();
        let cuts: Vec<usize> = props.breaks.iter().filter(|&&at| start < at && at < end).map(|at| at - start).collect();
        let mentioned = mention.as_ref().filter(|(name, _)| span.text.trim_start_matches('%') == name.as_str());
        let role = mentioned
            .filter(|_| span.style != Style::Literal)
            .map(|&(_, defines)| if defines { "defined" } else { "used" });
        let marks = classes!(
            span.differs.then_some("differs"),
            span.is_dimmed.then_some("dimmed"),
            role.filter(|_| span.style != Style::Plain),
        );
        let drawn = if marks.is_empty() && cuts.is_empty() {
            styled(span)
        } else {
            html! { <span class={classes!(style_class(span.style), marks)}>{broken(&span.text, &cuts)}</span> }
        };
        if props.breaks.contains(&start) {
            html! { <>{line_break()}{drawn}</> }
        } else {
            drawn
        }
    };
    html! {
        <div {class}>
            <code>{for line.spans.iter().map(span)}</code>
            if let Some(block) = line.block.as_ref().filter(|_| line.loop_of.is_some()) {
                <button class="chip loop-chip" aria-label={format!("Loop {block}")} title="Trip count and transforms (L)">
                    {"loop…"}
                </button>
            }
            if let Some(count) = notes.count {
                <span class="chip count">{format!("{count}×")}</span>
            }
            for (text, is_marked) in &notes.facts {
                <span class={classes!("chip", "fact", is_marked.then_some("marked"))}>{text}</span>
            }
            if let Some(invariant) = &notes.invariant {
                <span class="invariant" title={invariant.clone()}>{invariant}</span>
            }
            if let Some(copy) = &line.copy {
                <span class="copy">{copy}</span>
            }
            {for padding}
        </div>
    }
}

/// It has no text, so a line that is copied comes in one piece.
fn line_break() -> Html {
    html! { <i class="break" /> }
}

fn broken(text: &str, cuts: &[usize]) -> Html {
    let (starts, ends) = ([&0].into_iter().chain(cuts), cuts.iter().copied().chain([text.len()]));
    html! {
        for (&start, end) in starts.zip(ends) {
            {(start > 0).then(line_break)}{&text[start..end]}
        }
    }
}

/// The numbers of some lines, as one column of text that lies over their margin. Each comes with its extra lines.
pub fn numbers<'a>(lines: impl Iterator<Item = (Option<&'a Line>, usize)>) -> Html {
    let number = |(line, extra): (Option<&Line>, usize)| {
        line.map(|line| line.number.to_string()).unwrap_or_default() + &"\n".repeat(extra)
    };
    let numbers: Vec<String> = lines.map(number).collect();
    html! { <div class="numbers" aria-hidden="true" data-numbers={numbers.join("\n")} /> }
}

pub fn mark_class(mark: Mark) -> Option<&'static str> {
    match mark {
        Mark::Added => Some("added"),
        Mark::Removed => Some("removed"),
        Mark::Changed => Some("changed"),
        Mark::Moved => Some("moved"),
        _ => None,
    }
}

/// A class that is a literal costs nothing to make or to compare, and a step has a thousand spans.
macro_rules! styles {
    ($($style:ident => $class:tt),*) => {
        fn style_class(style: Style) -> Option<&'static str> {
            match style {
                $(Style::$style => Some($class),)*
                _ => None,
            }
        }

        fn styled(span: &Span) -> Html {
            match span.style {
                $(Style::$style => html! { <span class=$class>{&span.text}</span> },)*
                _ => html! { {&span.text} },
            }
        }
    };
}

styles! {
    Opcode => "opcode", Keyword => "keyword", Type => "type", Value => "value",
    Global => "global", Label => "label", Literal => "literal", Aside => "aside"
}
