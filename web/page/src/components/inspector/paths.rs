use liftlab::protocol::{Answer, Exploration, ExploreOptions, Fork, Job, OtherSide, Path, PathEnding, Reply, Subjects};
use yew::prelude::*;

use super::excuse;
use crate::browser;
use crate::components::widgets::{Form, Glyph, Icon, Prose};
use crate::forms::change;
use crate::playground::use_playground;
use crate::questions::use_answer;
use crate::state::{Same, Topic};

/// A search for paths, and the one that is chosen.
#[derive(Clone, PartialEq)]
pub struct Search {
    /// Set once the user has asked for a search of this code.
    request: UseStateHandle<Option<(Topic, ExploreOptions)>>,
    topic: Topic,
    answer: Option<Same<Answer>>,
    chosen: UseStateHandle<Option<usize>>,
}

#[hook]
pub fn use_exploration(topic: &Topic, subjects: Option<&Subjects>) -> Search {
    let (request, chosen) = (use_state_eq(|| None::<(Topic, ExploreOptions)>), use_state_eq(|| None));
    let options = request.as_ref().filter(|(of, _)| of == topic).map(|(_, options)| options.clone());
    let job =
        subjects.zip(options).map(|(subjects, options)| Job::Explore { subject: subjects.after.clone(), options });
    Search { answer: use_answer(job, false), request, topic: topic.clone(), chosen }
}

impl Search {
    fn found(&self) -> Option<&Exploration> {
        if let Answer::Paths(found) = self.answer.as_deref()? { Some(found) } else { None }
    }

    fn path(&self) -> Option<&Path> {
        self.found()?.paths.get((*self.chosen)?)
    }

    /// Those of the chosen path, as the view names them.
    pub fn blocks(&self) -> Vec<String> {
        self.path().iter().flat_map(|path| &path.blocks).map(|block| format!("%{block}")).collect()
    }

    fn choose<E>(&self, index: usize) -> Callback<E> {
        let chosen = self.chosen.setter();
        Callback::from(move |_| chosen.set(Some(index)))
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub exploration: Search,
    /// The session's answer on what there is to explore.
    pub reply: Option<Same<Reply>>,
    /// The graph, in which the chosen path is drawn.
    pub children: Html,
}

#[component]
pub fn PathsPane(Props { exploration: search, reply, children }: &Props) -> Html {
    let playground = use_playground();
    let options = use_state_eq(ExploreOptions::default);
    use_effect_with(*search.chosen, |_| {
        let entry = browser::document().query_selector(".paths > li:has([aria-pressed=true])");
        entry.ok().flatten().iter().for_each(browser::scroll_into_view);
    });
    if let Some(Reply::Problem(problem)) = reply.as_deref() {
        return excuse(problem);
    }
    let bound = |label: &'static str, value: usize, set: fn(&mut ExploreOptions, usize)| {
        let onchange = change(&options, move |options, event: Event| {
            browser::value_of(&event).trim().parse().into_iter().for_each(|value| set(options, value));
        });
        html! {
            <label class="bound">{label}
                <input class="field code" type="text" inputmode="numeric" value={value.to_string()} {onchange} />
            </label>
        }
    };
    let onsubmit = {
        let (search, options) = (search.clone(), (*options).clone());
        move |()| {
            search.chosen.set(None);
            search.request.set(Some((search.topic.clone(), options.clone())));
        }
    };
    let entry = |(index, path): (usize, &Path)| {
        let (is_chosen, input) = (*search.chosen == Some(index), path.run.clone());
        let is_fault = !matches!(path.ending, PathEnding::Returned | PathEnding::Exit | PathEnding::Cut);
        html! {
            <li>
                <button class="choice" aria-pressed={is_chosen.to_string()} onclick={search.choose(index)}>
                    <span class={classes!("choice-title", is_fault.then_some("fault-text"))}>
                        <Prose text={format!("{}. It {}", index + 1, path.summary)} />
                    </span>
                    <span class="choice-summary code">{path.input.join(", ")}</span>
                </button>
                if is_chosen {
                    <ol class="forks">{for path.branches.iter().map(|branch| fork(search, branch))}</ol>
                    <button class="button small" onclick={playground.callback(move |playground| playground.run(input.clone()))}>
                        <Icon glyph={Glyph::Play} />{"Run this input"}
                    </button>
                }
            </li>
        }
    };
    html! {
        <>
            <div class="sheet" tabindex="0" data-scrolls="">
                <Form class="toolbar" label="Bounds of the search" {onsubmit}>
                    {bound("Paths", options.paths, |options, value| options.paths = value)}
                    {bound("Trips", options.unwind as usize, |options, value| options.unwind = value as u32)}
                    <span class="spacer" />
                    <button class="button primary">{"Explore"}</button>
                </Form>
                if let Some(found) = search.found() {
                    <p role="status">{headline(found)}</p>
                    for (from, to) in &found.never_taken {
                        <p class="never"><Prose text={format!("No input takes the edge from `%{from}` to `%{to}`.")} /></p>
                    }
                    <ol class="paths" aria-label="Paths">{for found.paths.iter().enumerate().map(entry)}</ol>
                    for sentence in found.gaps.iter().chain(&found.assumptions) {
                        <p class="dialog-hint"><Prose text={sentence.clone()} /></p>
                    }
                } else if let Some(Answer::Problem(problem)) = search.answer.as_deref() {
                    {excuse(problem)}
                } else {
                    <p class="dialog-hint">
                        {"Finds an input for each path through the function: it runs one, turns a branch round, and asks a solver for the next."}
                    </p>
                }
            </div>
            if search.path().is_some() {
                {children.clone()}
            }
        </>
    }
}

fn headline(found: &Exploration) -> String {
    let count = if found.paths.len() == 1 { "1 path".to_owned() } else { format!("{} paths", found.paths.len()) };
    if found.complete { format!("{count}, and there is no other.") } else { format!("{count}, and there may be more.") }
}

fn fork(search: &Search, fork: &Fork) -> Html {
    let other = match fork.other {
        OtherSide::Path(index) => html! {
            <button class="button small" title={format!("Go to path {}", index + 1)} onclick={search.choose(index)}>{"Flip"}</button>
        },
        OtherSide::Infeasible => html! { <span class="faint">{"never otherwise"}</span> },
        OtherSide::Undecided => html! { <span class="faint">{"undecided"}</span> },
        OtherSide::NotTried => html! { <span class="faint">{"not tried"}</span> },
    };
    html! {
        <li>
            <code><span class="label">{&fork.block}</span>{" "}{&fork.condition}</code>
            {other}
        </li>
    }
}
