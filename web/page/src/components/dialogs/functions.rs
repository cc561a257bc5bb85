use std::cmp::Ordering;
use std::rc::Rc;

use liftlab::protocol::{Command, FunctionEntry, Outline, Reply};
use yew::prelude::*;

use crate::browser;
use crate::components::dialog_frame::{Dialog, use_highlight};
use crate::components::widgets::{Busy, Form, NoticeView, Segments};
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Notice;

/// A library has thousands, and typing narrows them.
const MAX_LISTED: usize = 100;
const ORDERS: &[&str] = &["Position", "Name", "Size", "Loops"];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Chooses the function that is shown and transformed.
#[component]
pub fn FunctionDialog(Props { outline, notice, doing }: &Props) -> Html {
    let playground = use_playground();
    let query = use_state_eq(String::new);
    let order = use_state_eq(|| 0);
    // The names are there at once, and the rest when the session has counted.
    let reply = use_reply(Some(Command::Functions), ());
    let names: Vec<FunctionEntry>;
    let entries = match reply.as_deref() {
        Some(Reply::Functions(entries)) => entries,
        _ => {
            names = outline.functions.iter().map(|name| FunctionEntry::named(name)).collect();
            &names
        }
    };
    let wanted = query.trim().trim_start_matches('@').to_lowercase();
    let found = search(entries, &wanted, ORDERS[*order]);
    let whole = wanted.is_empty().then_some(None);
    let listed: Vec<Option<&FunctionEntry>> = found.iter().copied().take(MAX_LISTED).map(Some).chain(whole).collect();
    let (highlighted, onkeydown) = use_highlight(listed.len());

    let choose = |entry: &Option<&FunctionEntry>| {
        playground.command::<()>(Command::Choose { function: entry.map(|entry| entry.name.clone()) })
    };
    let onsubmit = listed.get(*highlighted).map_or_else(Callback::noop, choose);
    let onchange = {
        let (order, highlighted) = (order.setter(), highlighted.setter());
        move |index| {
            order.set(index);
            highlighted.set(0);
        }
    };
    let oninput = {
        let highlighted = highlighted.setter();
        move |event: InputEvent| {
            query.set(browser::value_of(&event));
            highlighted.set(0);
        }
    };
    html! {
        <Dialog title="Functions" class="functions">
            <Form class="dialog-body" {onsubmit}>
                <input class="field code" type="text" aria-label="Search the functions" autofocus=true spellcheck="false"
                    placeholder={if outline.is_lifted { "Search by name or address" } else { "Search by name" }}
                    {oninput} {onkeydown} />
                <div class="toolbar">
                    <span class="caption">{"Sort by"}</span>
                    <Segments label="Sort by" choices={ORDERS} chosen={*order} {onchange} />
                </div>
                <div class="choices">
                    for (index, function) in listed.iter().enumerate() {
                        <button type="button" class="choice function" aria-pressed={(index == *highlighted).to_string()}
                            onclick={choose(function).reform(drop)}>
                            {function.map_or_else(|| html! { <span class="code">{"Whole module"}</span> }, row)}
                        </button>
                    }
                </div>
                <p class="dialog-hint" role="status">
                    {format!("{} of {} functions", found.len().min(MAX_LISTED), entries.len())}
                </p>
                <NoticeView notice={notice.clone()} />
                <Busy doing={*doing} />
            </Form>
        </Dialog>
    }
}

fn row(entry: &FunctionEntry) -> Html {
    let symbol = format!("@{}", entry.name);
    let title = entry.demangled.clone().unwrap_or_else(|| symbol.clone());
    let unit = if entry.address.is_some() { "byte" } else { "instruction" };
    html! {
        <>
            <span class="code clipped" title={title.clone()}>{title}</span>
            <span class="choice-summary code">{entry.address.clone()}</span>
            <span class="choice-summary">{counted(entry.size, unit)}</span>
            <span class="choice-summary">{entry.loops.map_or("?".to_owned(), |loops| counted(loops as u64, "loop"))}</span>
            if entry.demangled.is_some() {
                <span class="choice-summary code clipped symbol">{symbol}</span>
            }
        </>
    }
}

fn counted(count: u64, unit: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("1 {unit}"),
        _ => format!("{count} {unit}s"),
    }
}

/// Those whose name has the text, which is in lower case, or that have the address which it spells.
fn search<'a>(entries: &'a [FunctionEntry], wanted: &str, order: &str) -> Vec<&'a FunctionEntry> {
    let address = hexadecimal(wanted);
    let has_address = |entry: &FunctionEntry| match (entry.address.as_deref().and_then(hexadecimal), address) {
        (Some(start), Some(address)) => start <= address && address - start < entry.size.max(1),
        _ => false,
    };
    let has_text = |name: &String| name.to_lowercase().contains(wanted);
    let is_found = |entry: &&FunctionEntry| {
        has_text(&entry.name) || entry.demangled.as_ref().is_some_and(has_text) || has_address(entry)
    };
    // A word such as `add` is a number too, so an address goes before the names only if it starts with a digit.
    let is_number = wanted.starts_with(|c: char| c.is_ascii_digit());
    let distance = |entry: &FunctionEntry| (has_address(entry) != is_number, shown_name(entry).len());
    let mut found: Vec<&FunctionEntry> = entries.iter().filter(is_found).collect();
    found.sort_by(|a, b| match order {
        "Name" => shown_name(a).cmp(shown_name(b)),
        "Size" => b.size.cmp(&a.size),
        "Loops" => b.loops.cmp(&a.loops),
        _ if wanted.is_empty() => Ordering::Equal,
        _ => distance(a).cmp(&distance(b)),
    });
    found
}

fn shown_name(entry: &FunctionEntry) -> &str {
    entry.demangled.as_ref().unwrap_or(&entry.name)
}

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()
}
