use std::iter::successors;
use std::rc::Rc;

use liftlab::protocol::{Command, Line, Mentions, Reply, Rows, Side};
use web_sys::{Element, Node};
use yew::prelude::*;

use super::keys::Keys;
use super::line::{CodeLine, numbers};
use super::overlay::Overlay;
use super::wrapping::{breaks, extra_lines};
use crate::browser;
use crate::components::widgets::Prose;
use crate::playground::{Playground, use_playground};
use crate::questions::use_reply;
use crate::state::DialogKind;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// `None` if each row has one line, of either side.
    pub side: Option<Side>,
    pub caption: &'static str,
    /// The window that exists, of `total` rows.
    pub rows: Rc<Rows>,
    pub total: usize,
    /// How many characters fit a line, and the pixels above the window and of all rows.
    pub columns: usize,
    pub above: usize,
    pub height: usize,
    pub overlay: Rc<Overlay>,
    pub scroller: NodeRef,
    pub onscroll: Callback<Event>,
    /// Gets the row that the keys have moved to, which is to be in view.
    pub oncursor: Callback<usize>,
    /// The heading.
    pub children: Html,
}

/// One column of code. A click or Enter follows a line, and the pointer on a value shows its definition and uses.
#[component]
pub fn Pane(props: &Props) -> Html {
    let playground = use_playground();
    let Props { side, rows, total, overlay, scroller, .. } = props;
    let row_height = playground.row_height();
    let lengths = [("--row", row_height), ("--above", props.above), ("--total", props.height)];
    use_effect_with((scroller.clone(), *total, lengths), |(scroller, total, lengths)| {
        for &(name, pixels) in lengths {
            browser::set_length(scroller, name, pixels);
        }
        browser::set_property(scroller, "--digits", &(total.max(&1000).ilog10() + 1).to_string());
    });
    // A stated width spares the browser from laying out every line twice. There is room for the notes after a line.
    let columns = |line: &Line| {
        let length = line.spans.iter().map(|span| span.text.len()).sum::<usize>();
        let is_wrapped = length <= props.columns || !breaks(line, props.columns).is_empty();
        if is_wrapped { 0 } else { length + line.copy.as_ref().map_or(8, |copy| copy.len() + 3) }
    };
    let lines = rows.rows.iter().flat_map(|row| {
        [Side::Before, Side::After].map(|own| row.side(own).filter(|_| side.is_none_or(|side| side == own)))
    });
    let window = Window { side: *side, rows: rows.clone() };
    let with_facts = |(side, line): (Side, &Line)| {
        let facts: usize = overlay.notes(side, line).facts.iter().map(|(text, _)| text.len() + 4).sum();
        if facts == 0 { 0 } else { facts + props.columns.min(line.spans.iter().map(|span| span.text.len() + 1).sum()) }
    };
    let noted =
        (rows.first..rows.first + rows.rows.len()).filter(|_| overlay.facts.iter().any(|facts| !facts.is_empty()));
    let notes = overlay.invariants.iter().map(|invariant| invariant.facts.concat().len() + 50);
    let notes = notes.chain(noted.filter_map(|row| window.line(row)).map(with_facts));
    use_effect_with((scroller.clone(), lines.flatten().map(columns).chain(notes).max()), |(scroller, columns)| {
        browser::set_property(scroller, "--columns", &columns.unwrap_or(0).to_string());
    });

    let hovered = use_state_eq(|| None::<(Rc<Rows>, Command)>);
    let question = hovered.as_ref().filter(|(of, _)| Rc::ptr_eq(of, rows)).map(|(_, question)| question.clone());
    let hovered_side = if let Some(Command::Mentions { side, .. }) = question { Some(side) } else { None };
    let reply = use_reply(question, ());
    let mentions = if let Some(Reply::Mentions(mentions)) = reply.as_deref() { mentions.as_ref() } else { None };
    let onmouseover = {
        let (window, hovered) = (window.clone(), hovered.setter());
        move |event: MouseEvent| {
            let target = window.target(&event).filter(|_| browser::closest(&event, ".value, .label").is_some());
            let question = target.and_then(|(side, row, span)| Some(Command::Mentions { side, row, span: span? }));
            hovered.set(question.map(|question| (window.rows.clone(), question)));
        }
    };
    let onclick = {
        let (playground, window) = (playground.clone(), window.clone());
        move |event: MouseEvent| match window.target(&event) {
            Some((_, row, _)) if browser::closest(&event, ".loop-chip").is_some() => window.open_loop(&playground, row),
            Some((side, row, span)) if !browser::has_selection() => {
                playground.perform(Command::Follow { side, row, span })
            }
            _ => {}
        }
    };

    let cursor = use_state_eq(|| None::<usize>);
    let onkeydown = {
        let (window, cursor, oncursor, last) =
            (window.clone(), cursor.clone(), props.oncursor.clone(), total.saturating_sub(1));
        let scroller = scroller.clone();
        move |event: KeyboardEvent| {
            // The browser would glide there, and stop short as the heights of the rows on the way become known.
            if let ("Home" | "End", Some(pane)) = (event.key().as_str(), scroller.cast::<Element>()) {
                pane.set_scroll_top(if event.key() == "End" { pane.scroll_height() } else { 0 });
                return event.prevent_default();
            }
            let viewport = playground.viewport.get();
            let in_view = cursor.filter(|row| (viewport.top..=viewport.top + viewport.seen).contains(row));
            let row = match (event.key().as_str(), in_view) {
                _ if browser::closest(&event, "button").is_some() || event.ctrl_key() || event.meta_key() => return,
                ("ArrowUp" | "ArrowDown", None) => viewport.top,
                ("ArrowUp", Some(row)) => row.saturating_sub(1),
                ("ArrowDown", Some(row)) => last.min(row + 1),
                ("Enter", Some(row)) => {
                    window
                        .line(row)
                        .into_iter()
                        .for_each(|(side, _)| playground.perform(Command::Follow { side, row, span: None }));
                    row
                }
                ("l" | "L", _) => {
                    window.open_loop(&playground, in_view.unwrap_or(viewport.top));
                    return event.prevent_default();
                }
                _ => return,
            };
            event.prevent_default();
            cursor.set(Some(row));
            oncursor.emit(row);
        }
    };

    let mut keys = Keys::default();
    let extras: Vec<usize> = rows.rows.iter().map(|row| extra_lines(row, props.columns)).collect();
    let line = |row: usize| {
        let (side, line) = window.line(row).map_or((Side::After, None), |(side, line)| (side, Some(line)));
        let mention = mentions
            .filter(|_| hovered_side == Some(side) || props.side.is_none())
            .and_then(|mentions| mention(mentions, row));
        let notes = line.map(|line| overlay.notes(side, line)).unwrap_or_default();
        let (breaks, extra_lines) =
            (line.map(|line| breaks(line, props.columns)).unwrap_or_default(), extras[row - rows.first]);
        let (key, mut line) = (keys.next(line), line.cloned());
        line.iter_mut().for_each(|line| (line.number, line.instructions) = (0, Vec::new()));
        html! { <CodeLine {key} {side} {line} {breaks} {extra_lines} {notes} {mention} has_cursor={*cursor == Some(row)} /> }
    };
    let shown = (rows.first..*total).take(rows.rows.len());
    html! {
        <section class="pane" aria-label={props.caption}>
            {props.children.clone()}
            <div class="pane-scroller" tabindex="0" data-scrolls="" ref={scroller} onscroll={&props.onscroll} {onkeydown}>
                <div class="pane-lines" {onclick} {onmouseover} onmouseleave={move |_| hovered.set(None)}>
                    {numbers(shown.clone().map(|row| (window.line(row).map(|(_, line)| line), extras[row - rows.first])))}
                    <div>{for shown.map(line)}</div>
                </div>
            </div>
            if let Some(mentions) = mentions {
                <p class="mentions"><Prose text={mentions.summary.clone()} /></p>
            }
        </section>
    }
}

fn mention(mentions: &Mentions, row: usize) -> Option<(AttrValue, bool)> {
    let defines = mentions.definition_row == Some(row);
    (defines || mentions.use_rows.contains(&row)).then(|| (mentions.name.clone().into(), defines))
}

/// The rows that a pane has, as its listeners need them.
#[derive(Clone)]
struct Window {
    side: Option<Side>,
    rows: Rc<Rows>,
}

impl Window {
    fn line(&self, row: usize) -> Option<(Side, &Line)> {
        let row = self.rows.rows.get(row.checked_sub(self.rows.first)?)?;
        let side = self.side.unwrap_or(if row.after.is_some() { Side::After } else { Side::Before });
        Some((side, row.side(side)?))
    }

    /// The side, the row and the span that an event is on. A break in a line is no span.
    fn target(&self, event: &Event) -> Option<(Side, usize, Option<usize>)> {
        let is_counted = |node: &Node| node.node_name() != "I";
        let index = |element: Element| {
            successors(element.previous_sibling(), Node::previous_sibling).filter(is_counted).count()
        };
        let row = self.rows.first + index(browser::closest(event, ".line")?);
        Some((self.line(row)?.0, row, browser::closest(event, "code > span").map(index)))
    }

    /// Opens the nearest loop that begins at or above a row, or else the first below it.
    fn open_loop(&self, playground: &Playground, row: usize) {
        let mut near = (self.rows.first..=row).rev().chain(row..self.rows.first + self.rows.rows.len());
        let dialog = near.find_map(|row| {
            let (_, line) = self.line(row)?;
            Some(DialogKind::Loop { function: line.loop_of.clone()?, header: line.block.clone()? })
        });
        playground.show_dialog(dialog);
    }
}
