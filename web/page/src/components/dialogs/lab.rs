use std::rc::Rc;

use liftlab::protocol::{Command, Goal, Lab, Outline, RunInput, Task, Verdict};
use yew::prelude::*;

use super::frame::Dialog;
use super::goal::GoalForm;
use crate::components::widgets::{Glyph, Icon, NoticeView, Tool};
use crate::drafts::Slot;
use crate::forms::{change, typing};
use crate::playground::use_playground;
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub run_input: Option<Rc<RunInput>>,
    pub notice: Option<Notice>,
}

/// Writes a lab: its title, its introduction, and its tasks with their goals.
#[component]
pub fn LabDialog(Props { outline, run_input, notice }: &Props) -> Html {
    let playground = use_playground();
    let original = outline.lab.as_ref().map(json).unwrap_or_default();
    let lab = use_state_eq(|| {
        let draft = Slot::Lab.find(&original).and_then(|draft| serde_json::from_str(&draft).ok());
        draft.or(outline.lab.clone()).unwrap_or_default()
    });
    let latest = lab.clone();
    use_effect_with((*lab).clone(), move |drawn| {
        Slot::Lab.keep(&original, &json(drawn));
        let drawn = drawn.clone();
        // The dialog may be closed before the last key has been drawn.
        move || {
            if *latest != drawn {
                Slot::Lab.keep(&original, &json(&latest));
            }
        }
    });
    let starts_here = use_state_eq(|| outline.lab.is_none());

    let function = outline.function.clone().unwrap_or_default();
    let new_task = move |lab: &mut Lab, _| {
        let mut task = Task::default();
        (task.function, task.goals) = (function.clone(), vec![Goal::Verdict { verdict: Verdict::Proved }]);
        lab.tasks.push(task);
    };
    let is_saved = |goal: &Goal| outline.lab.iter().flat_map(|lab| &lab.tasks).any(|task| task.goals.contains(goal));
    let task = |(at, task): (usize, &Task)| {
        html! {
            <fieldset class="task-form">
                <legend class="caption">{format!("Task {}", at + 1)}</legend>
                <textarea class="field" rows="2" aria-label="What to do" placeholder="What to do, in Markdown" value={task.text.clone()}
                    oninput={typing(&lab, move |lab, text| lab.tasks[at].text = text)} />
                for (index, goal) in task.goals.iter().enumerate() {
                    <div class="toolbar">
                        <GoalForm goal={goal.clone()} run_input={run_input.clone()} is_saved={is_saved(goal)}
                            onchange={change(&lab, move |lab, goal| lab.tasks[at].goals[index] = goal)} />
                        <Tool glyph={Glyph::Close} label="Remove the goal"
                            onclick={change(&lab, move |lab, _| _ = lab.tasks[at].goals.remove(index))} />
                    </div>
                }
                <div class="toolbar wrapping">
                    <button class="button quiet"
                        onclick={change(&lab, move |lab, _| lab.tasks[at].goals.push(Goal::Uses { pass: String::new() }))}>
                        <Icon glyph={Glyph::Plus} />{"Goal"}
                    </button>
                    <span class="spacer" />
                    <input class="field code" type="text" aria-label="Function" placeholder="@function"
                        title="The function that the goals are about"
                        value={task.function.clone()}
                        oninput={typing(&lab, move |lab, text| lab.tasks[at].function = text.replace('@', ""))} />
                    <button class="button quiet" onclick={change(&lab, move |lab, _| _ = lab.tasks.remove(at))}>{"Remove the task"}</button>
                </div>
            </fieldset>
        }
    };
    let save = {
        let (lab, start) = ((*lab).clone(), (!*starts_here).then_some(outline.lab_start));
        playground.callback(move |playground| {
            let go = start.map(|place| Command::Show { place });
            playground.perform_all(go.into_iter().chain([Command::SetLab { lab: Some(lab.clone()) }]).collect());
        })
    };
    html! {
        <Dialog title={if outline.lab.is_some() { "Edit the lab" } else { "Write a lab" }} class="palette">
            <div class="dialog-body">
                <input class="field" type="text" aria-label="Title" placeholder="Title" autofocus=true value={lab.title.clone()}
                    oninput={typing(&lab, |lab, text| lab.title = text)} />
                <textarea class="field" rows="3" aria-label="Introduction" placeholder="Introduction, in Markdown"
                    value={lab.introduction.clone()} oninput={typing(&lab, |lab, text| lab.introduction = text)} />
                {for lab.tasks.iter().enumerate().map(task)}
                <div class="toolbar">
                    <button class="button" onclick={change(&lab, new_task)}><Icon glyph={Glyph::Plus} />{"Task"}</button>
                    <span class="dialog-hint">{"A task is done when one step of the student's meets all its goals."}</span>
                </div>
                <NoticeView notice={notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <label class="inline-option">
                    <input class="switch" type="checkbox" checked={*starts_here} onchange={move |_| starts_here.set(!*starts_here)} />
                    {"Students start at the step that is shown"}
                </label>
                if outline.lab.is_some() {
                    <button class="button" onclick={playground.command(Command::SetLab { lab: None })}>{"Remove the lab"}</button>
                }
                <button class="button primary" disabled={lab.title.trim().is_empty()} onclick={save}>{"Save"}</button>
            </footer>
        </Dialog>
    }
}

fn json(lab: &Lab) -> String {
    serde_json::to_string(lab).expect("a lab has a JSON form")
}
