use std::rc::Rc;

use liftlab::protocol::{Command, PassInfo};
use yew::prelude::*;

use super::pass_form::{PassForm, read, spell};
use crate::browser::{self, value_of};
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Form, NoticeView};
use crate::playground::use_playground;
use crate::state::Notice;
use crate::store::use_kept;

const DRAFT: &str = "pipeline";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub passes: Rc<[PassInfo]>,
    pub function: Option<String>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Finds a pass and sets its options. There is one pipeline, which is what is applied: the list and the form only show
/// it and change it.
#[component]
pub fn Palette(props: &Props) -> Html {
    let playground = use_playground();
    let query = use_state_eq(String::new);
    let found = search(&props.passes, &query);
    // What was typed, set or chosen, until it is applied. At first it is the first pass.
    let written = use_kept::<Option<String>>(DRAFT);
    let first = found.first().map_or((*query).clone(), |pass| pass.name.clone());
    let pipeline = (*written).clone().unwrap_or(first.clone());
    let chosen = read(&props.passes, &pipeline);
    let highlighted = found.iter().position(|pass| chosen.as_ref().is_some_and(|(chosen, _)| chosen.name == pass.name));
    use_effect_with(highlighted, |_| {
        browser::find("dialog .choice[aria-pressed=true]").iter().for_each(browser::scroll_into_view)
    });

    let write = written.choose(|written, text: Option<String>| *written = text);
    let on_query = {
        let (query, passes) = (query.setter(), props.passes.clone());
        write.reform(move |event: InputEvent| {
            let typed = value_of(&event);
            query.set(typed.clone());
            // What matches no pass is taken for a pipeline, so that one can be typed straight away.
            search(&passes, &typed).is_empty().then_some(typed)
        })
    };
    let on_arrow = {
        let (write, names) = (write.clone(), found.iter().map(|pass| pass.name.clone()).collect::<Vec<_>>());
        move |event: KeyboardEvent| {
            let next = match (event.key().as_str(), highlighted) {
                _ if names.is_empty() => return,
                ("ArrowDown", at) => at.map_or(0, |at| at + 1),
                ("ArrowUp", at) => at.unwrap_or(0) + names.len() - 1,
                _ => return,
            };
            write.emit(Some(names[next % names.len()].clone()));
        }
    };
    let highlight = |index: usize| {
        // A second click on a pass leaves its options as they are.
        let text = if highlighted == Some(index) { pipeline.clone() } else { found[index].name.clone() };
        write.reform(move |_| Some(text.clone()))
    };
    let set_option = {
        let passes = props.passes.clone();
        written.choose(move |written, (index, value): (usize, Option<String>)| {
            if let Some((pass, mut values)) = read(&passes, written.as_ref().unwrap_or(&first))
                && let Some(old) = values.get_mut(index)
            {
                *old = value;
                *written = Some(spell(pass, &values));
            }
        })
    };
    let onsubmit = {
        let pipeline = pipeline.clone();
        playground.callback(move |playground| playground.submit(Command::Apply { pipeline: pipeline.clone() }, DRAFT))
    };
    let title = props.function.as_ref().map_or("Transform the module".to_owned(), |name| format!("Transform @{name}"));

    html! {
        <Dialog {title} class="palette">
            <Form {onsubmit}>
                <div class="dialog-body">
                    <input class="field" type="text" aria-label="Search the passes" autofocus=true spellcheck="false"
                        placeholder="Search the passes, or type a pipeline" oninput={on_query} onkeydown={on_arrow} />
                    <div class="palette-columns">
                        <div class="palette-list">
                            for (index, pass) in found.iter().enumerate() {
                                <button type="button" class="choice code" onclick={highlight(index)}
                                    aria-pressed={(Some(index) == highlighted).to_string()}>{&pass.name}</button>
                            }
                        </div>
                        if let Some((pass, values)) = chosen {
                            <PassForm key={pass.name.as_str()} pass={pass.clone()} {values} onchange={set_option} />
                        } else {
                            <p class="pass-form dialog-hint">{"The pipeline below is applied as it is written."}</p>
                        }
                    </div>
                    <NoticeView notice={props.notice.clone()} />
                </div>
                <footer class="dialog-footer">
                    <label class="caption" for="pipeline">{"Pipeline"}</label>
                    <input class="field code grow" id="pipeline" type="text" spellcheck="false" autocomplete="off"
                        value={pipeline.clone()} oninput={write.reform(|event: InputEvent| Some(value_of(&event)))} />
                    <Busy doing={props.doing} />
                    <button class="button primary" disabled={pipeline.trim().is_empty()}>{"Apply"}</button>
                </footer>
            </Form>
        </Dialog>
    }
}

/// The passes whose name holds the query, and then those whose summary does.
fn search<'a>(passes: &'a [PassInfo], query: &str) -> Vec<&'a PassInfo> {
    let query = query.trim().to_lowercase();
    let mentions = |pass: &&PassInfo| pass.name.contains(&query) || pass.summary.to_lowercase().contains(&query);
    let mut found: Vec<_> = passes.iter().filter(mentions).collect();
    found.sort_by_key(|pass| (pass.name != query, !pass.name.contains(&query)));
    found
}
