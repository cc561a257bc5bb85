use std::rc::Rc;

use liftlab::protocol::{Command, PassInfo};
use yew::prelude::*;

use super::frame::{Dialog, use_highlight};
use super::pass_form::PassForm;
use crate::browser::value_of;
use crate::components::widgets::{Busy, Form, NoticeView};
use crate::playground::use_playground;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub passes: Rc<[PassInfo]>,
    pub function: Option<String>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Finds a pass and sets its options. Both write the pipeline that is applied, which can also be typed.
#[component]
pub fn Palette(props: &Props) -> Html {
    let playground = use_playground();
    let query = use_state_eq(String::new);
    // What was typed or set by the options, and the pass that was highlighted then.
    let written = use_state_eq(|| None::<(Option<String>, String)>);
    let found = search(&props.passes, &query);
    let (highlighted, on_arrow) = use_highlight(found.len());
    let chosen = found.get(*highlighted).copied();

    let name = chosen.map(|pass| pass.name.clone());
    // What matches no pass is taken for a pipeline, so that one can be typed straight away.
    let own = written.as_ref().filter(|(of, _)| *of == name).map(|(_, text)| text.clone());
    let pipeline = own.or(name.clone()).unwrap_or_else(|| (*query).clone());

    let on_query = {
        let (query, highlighted, written) = (query.setter(), highlighted.setter(), written.setter());
        move |event: InputEvent| {
            query.set(value_of(&event));
            highlighted.set(0);
            written.set(None);
        }
    };
    let highlight = |index| {
        let highlighted = highlighted.setter();
        move |_| highlighted.set(index)
    };
    let set_pipeline = Callback::from(move |text: String| written.set(Some((name.clone(), text))));
    let onsubmit = playground.command(Command::Apply { pipeline: pipeline.clone() });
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
                                    aria-pressed={(index == *highlighted).to_string()}>{&pass.name}</button>
                            }
                        </div>
                        if let Some(pass) = chosen {
                            <PassForm key={pass.name.as_str()} pass={pass.clone()} onchange={&set_pipeline} />
                        } else {
                            <p class="pass-form dialog-hint">{"No single pass matches, so this runs as a pipeline."}</p>
                        }
                    </div>
                    <NoticeView notice={props.notice.clone()} />
                </div>
                <footer class="dialog-footer">
                    <label class="caption" for="pipeline">{"Pipeline"}</label>
                    <input class="field code grow" id="pipeline" type="text" spellcheck="false" autocomplete="off"
                        value={pipeline.clone()} oninput={set_pipeline.reform(|event: InputEvent| value_of(&event))} />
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
