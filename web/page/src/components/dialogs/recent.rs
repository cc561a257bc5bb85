use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Glyph, NoticeView, Tool};
use crate::playground::use_playground;
use crate::state::Notice;
use crate::store::{self, Summary, use_desk};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// All the work that this browser has kept. Nothing leaves the list but by an answer to its question.
#[component]
pub fn RecentDialog(props: &Props) -> Html {
    let (playground, open) = (use_playground(), use_desk().folder().key());
    let list = use_state_eq(|| None::<Vec<Summary>>);
    // The keys that the user is being asked about.
    let doomed = use_state_eq(Vec::<String>::new);
    use_effect_with((), {
        let list = list.setter();
        move |()| spawn_local(async move { list.set(Some(store::recent().await)) })
    });
    let ask = |keys: Vec<String>| {
        let doomed = doomed.setter();
        Callback::from(move |_: MouseEvent| doomed.set(keys.clone()))
    };
    let remove = {
        let (playground, list, doomed) = (playground.clone(), list.setter(), doomed.clone());
        move |_| {
            let (playground, list, keys) = (playground.clone(), list.clone(), (*doomed).clone());
            doomed.set(Vec::new());
            spawn_local(async move {
                playground.remove_recent(keys).await;
                list.set(Some(store::recent().await));
            });
        }
    };
    let entry = |work: &Summary| {
        let chosen = work.clone();
        html! {
            <li key={work.key.as_str()} class={classes!(doomed.contains(&work.key).then_some("doomed"))}>
                <button class="choice" onclick={playground.callback(move |playground| playground.open_recent(chosen.clone()))}>
                    <span class="choice-title clipped">{&work.title}</span>
                    <span class="choice-summary clipped">{&work.detail}</span>
                </button>
                if work.key == open {
                    <span class="badge">{"open"}</span>
                } else {
                    <span class="faint figure">{&work.when}</span>
                    <Tool glyph={Glyph::Close} label={format!("Remove {}", work.title)} onclick={ask(vec![work.key.clone()])} />
                }
            </li>
        }
    };
    let others: Vec<String> = list.iter().flatten().map(|work| work.key.clone()).filter(|key| *key != open).collect();
    html! {
        <Dialog title="Recent" class="palette">
            <div class="dialog-body">
                if let Some(list) = &*list {
                    <ul class="recent">{for list.iter().map(entry)}</ul>
                    if list.is_empty() {
                        <p class="faint">{"What you open, change or type will be listed here, also after the tab is closed."}</p>
                    }
                }
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
            </div>
            <footer class="dialog-footer">
                if doomed.is_empty() {
                    <button class="button" disabled={others.is_empty()} onclick={ask(others)}>{"Empty the list…"}</button>
                    <span class="dialog-hint">{"It is kept in this browser until you remove it, or clear the site's data."}</span>
                } else {
                    <button class="button" onclick={ask(Vec::new())}>{"Keep"}</button>
                    <span role="alert">
                        {if doomed.len() == 1 { "Remove this for good?".to_owned() } else { format!("Remove these {} for good?", doomed.len()) }}
                    </span>
                    <button class="button primary" onclick={remove}>{"Remove"}</button>
                }
            </footer>
        </Dialog>
    }
}
