use std::rc::Rc;

use liftlab::protocol::{Command, Outline};
use yew::prelude::*;

use super::frame::{Dialog, use_highlight};
use crate::browser;
use crate::components::widgets::{Busy, Form, NoticeView};
use crate::playground::use_playground;
use crate::state::Notice;

/// A library has thousands, and typing narrows them.
const MAX_LISTED: usize = 100;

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
    let wanted = query.trim().trim_start_matches('@').to_lowercase();
    let mut found: Vec<&String> =
        outline.functions.iter().filter(|name| name.to_lowercase().contains(&wanted)).collect();
    if !wanted.is_empty() {
        found.sort_by_key(|name| name.len());
    }
    let whole = wanted.is_empty().then_some(None);
    let listed: Vec<Option<String>> =
        found.iter().take(MAX_LISTED).map(|&name| Some(name.clone())).chain(whole).collect();
    let (highlighted, onkeydown) = use_highlight(listed.len());

    let choose = |function: &Option<String>| playground.command::<()>(Command::Choose { function: function.clone() });
    let onsubmit = listed.get(*highlighted).map_or_else(Callback::noop, choose);
    let oninput = {
        let highlighted = highlighted.setter();
        move |event: InputEvent| {
            query.set(browser::value_of(&event));
            highlighted.set(0);
        }
    };
    html! {
        <Dialog title="Functions" class="narrow">
            <Form class="dialog-body" {onsubmit}>
                <input class="field code" type="text" aria-label="Search the functions" autofocus=true spellcheck="false"
                    placeholder="Search by name" {oninput} {onkeydown} />
                <div class="choices">
                    for (index, function) in listed.iter().enumerate() {
                        <button type="button" class="choice code" aria-pressed={(index == *highlighted).to_string()}
                            onclick={choose(function).reform(drop)}>
                            <span class="clipped">{function.as_ref().map_or("Whole module".to_owned(), |name| format!("@{name}"))}</span>
                        </button>
                    }
                </div>
                <p class="dialog-hint" role="status">
                    {format!("{} of {} functions", found.len().min(MAX_LISTED), outline.functions.len())}
                </p>
                <NoticeView notice={notice.clone()} />
                <Busy doing={*doing} />
            </Form>
        </Dialog>
    }
}
