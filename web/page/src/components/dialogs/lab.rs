use std::rc::Rc;

use liftlab::protocol::{Goal, Lab, Outline, Task, Verdict};
use yew::prelude::*;

use super::goal::GoalForm;
use crate::browser;
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, Glyph, Icon, NoticeView, Tool};
use crate::inputs::Inputs;
use crate::playground::{AUTHOR, LAB_DRAFT, Playground, use_playground};
use crate::state::Notice;
use crate::store::{Kept, use_desk, use_kept};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// The lab as it is being written. It is on the desk from the first change until it is saved.
struct Draft {
    kept: Kept<Option<Lab>>,
    saved: Rc<Lab>,
}

impl Draft {
    fn now(&self) -> &Lab {
        self.kept.as_ref().unwrap_or(&self.saved)
    }

    fn change<E>(&self, apply: impl Fn(&mut Lab, E) + 'static) -> Callback<E> {
        let saved = self.saved.clone();
        self.kept.change(move |draft, given| apply(draft.get_or_insert_with(|| Lab::clone(&saved)), given))
    }

    /// A second click on "Remove" can come before the first has been drawn, so the task may be gone.
    fn change_task<E>(&self, index: usize, apply: impl Fn(&mut Task, E) + 'static) -> Callback<E> {
        self.change(move |lab, given| {
            if let Some(task) = lab.tasks.get_mut(index) {
                apply(task, given);
            }
        })
    }
}

fn typed(event: InputEvent) -> String {
    browser::value_of(&event)
}

/// Writes a lab: its title, its introduction, and its tasks with their goals.
#[component]
pub fn LabDialog(Props { outline, notice, doing }: &Props) -> Html {
    let (playground, desk) = (use_playground(), use_desk());
    let draft = Draft { kept: use_kept(LAB_DRAFT), saved: outline.lab.clone().unwrap_or_default().into() };
    let starts_here = use_state_eq(|| outline.lab.is_none());
    let is_asking = use_state_eq(|| false);
    let earlier = use_state(|| None::<Removal>);
    let lab = draft.now();

    let function = outline.function.clone().unwrap_or_default();
    let new_task = draft.change(move |lab, _| {
        let mut task = Task::default();
        (task.function, task.goals) = (function.clone(), vec![Goal::Verdict { verdict: Verdict::Proved }]);
        lab.tasks.push(task);
    });
    let remove_task = |at: usize| {
        let earlier = earlier.setter();
        draft.change(move |lab, _| {
            if at < lab.tasks.len() {
                earlier.set(Some(Removal::Task(at, lab.tasks.remove(at))));
            }
        })
    };
    let discard = {
        let earlier = earlier.setter();
        draft.kept.change(move |draft, _| earlier.set(draft.take().map(Removal::Changes)))
    };
    let put_back = |removal: &Removal| {
        let (earlier, removal) = (earlier.setter(), removal.clone());
        draft.change(move |lab, _| {
            earlier.set(None);
            match removal.clone() {
                Removal::Task(at, task) => lab.tasks.insert(at.min(lab.tasks.len()), task),
                Removal::Changes(changed) => *lab = changed,
            }
        })
    };
    let task = |(at, task): (usize, &Task)| {
        let run_input = desk.get::<Inputs>(&Inputs::name(&task.function)).ran;
        let is_saved = |goal: &Goal| draft.saved.tasks.iter().any(|task| task.goals.contains(goal));
        html! {
            <fieldset class="task-form">
                <legend class="caption">{format!("Task {}", at + 1)}</legend>
                <textarea class="field" rows="2" aria-label="What to do" placeholder="What to do, in Markdown" value={task.text.clone()}
                    oninput={draft.change_task(at, |task, event| task.text = typed(event))} />
                for (index, goal) in task.goals.iter().enumerate() {
                    <div class="toolbar">
                        <GoalForm goal={goal.clone()} run_input={run_input.clone()} is_saved={is_saved(goal)}
                            onchange={draft.change_task(at, move |task, goal| replace_goal(task, index, Some(goal)))} />
                        <Tool glyph={Glyph::Close} label="Remove the goal"
                            onclick={draft.change_task(at, move |task, _| replace_goal(task, index, None))} />
                    </div>
                }
                <div class="toolbar wrapping">
                    <button class="button quiet" onclick={draft.change_task(at, |task, _| task.goals.push(Goal::Uses { pass: String::new() }))}>
                        <Icon glyph={Glyph::Plus} />{"Goal"}
                    </button>
                    <span class="spacer" />
                    <input class="field code" type="text" aria-label="Function" placeholder="@function"
                        title="The function that the goals are about" value={task.function.clone()}
                        oninput={draft.change_task(at, |task, event| task.function = typed(event).replace('@', ""))} />
                    <button class="button quiet" onclick={remove_task(at)}>{"Remove the task"}</button>
                </div>
            </fieldset>
        }
    };
    let save = {
        let (desk, saved) = (desk.clone(), draft.saved.clone());
        let start = if *starts_here || outline.lab.is_none() { outline.place } else { outline.lab_start };
        playground.callback(move |playground| {
            playground.save_lab(desk.get::<Option<Lab>>(LAB_DRAFT).unwrap_or(Lab::clone(&saved)), start);
        })
    };
    let ask = |is_so: bool| {
        let is_asking = is_asking.setter();
        move |_| is_asking.set(is_so)
    };
    html! {
        <Dialog title={if outline.lab.is_some() { "Edit the lab" } else { "Write a lab" }} class="palette">
            <div class="dialog-body">
                <input class="field" type="text" aria-label="Title" placeholder="Title" autofocus=true value={lab.title.clone()}
                    oninput={draft.change(|lab, event| lab.title = typed(event))} />
                <textarea class="field" rows="3" aria-label="Introduction" placeholder="Introduction, in Markdown"
                    value={lab.introduction.clone()} oninput={draft.change(|lab, event| lab.introduction = typed(event))} />
                if outline.text.is_some() {
                    <label class="inline-option">
                        <input class="switch" type="checkbox" checked={lab.is_editable}
                            onchange={draft.change(|lab, _| lab.is_editable = !lab.is_editable)} />
                        {"Students may change the source"}
                    </label>
                }
                {for lab.tasks.iter().enumerate().map(task)}
                <div class="toolbar wrapping">
                    <button class="button" onclick={new_task}><Icon glyph={Glyph::Plus} />{"Task"}</button>
                    <span class="dialog-hint">{"A task is done when one step of the student's meets all its goals."}</span>
                </div>
            </div>
            <footer class="dialog-footer">
                <NoticeView notice={notice.clone()} />
                if *is_asking {
                    <button class="button" onclick={ask(false)}>{"Keep it"}</button>
                    <span role="alert">{"Remove the tasks and the answers? A copy with them stays under Recent."}</span>
                    <button class="button primary" onclick={playground.callback(Playground::remove_lab)}>{"Remove"}</button>
                } else {
                    if outline.lab.is_some() {
                        <label class="inline-option">
                            <input class="switch" type="checkbox" checked={*starts_here} onchange={move |_| starts_here.set(!*starts_here)} />
                            {"Start at the step that is shown"}
                        </label>
                    } else {
                        <span class="dialog-hint">{"Students start at the step that is shown."}</span>
                    }
                    if let Some(removal) = &*earlier {
                        <button class="button" onclick={put_back(removal)}>{"Put it back"}</button>
                    } else if *lab != *draft.saved {
                        <button class="button" onclick={discard}>{"Discard changes"}</button>
                    }
                    if outline.lab.is_some() && desk.get(AUTHOR) {
                        <button class="button" onclick={ask(true)}>{"Remove the lab…"}</button>
                    }
                    <Busy doing={*doing} />
                    <button class="button primary" disabled={lab.title.trim().is_empty()} onclick={save}>{"Save"}</button>
                }
            </footer>
        </Dialog>
    }
}

/// What was last taken out of the draft.
#[derive(Clone)]
enum Removal {
    Task(usize, Task),
    Changes(Lab),
}

fn replace_goal(task: &mut Task, index: usize, goal: Option<Goal>) {
    if index < task.goals.len() {
        task.goals.splice(index..=index, goal);
    }
}
