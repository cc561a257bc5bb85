use std::rc::Rc;

use liftlab::protocol::{Answer, Command, Goal, Job, Outline, Place, Reply, Steps, Task, TaskMark, Work};
use yew::prelude::*;

use crate::components::widgets::{Glyph, Icon, Markdown, Prose};
use crate::forms::typing;
use crate::playground::use_playground;
use crate::questions::{use_answer, use_reply};
use crate::state::DialogKind;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Rc<Outline>,
}

/// The lab's tasks, which are marked again after every new step and every answer.
#[component]
pub fn LabPane(Props { outline }: &Props) -> Html {
    let playground = use_playground();
    let reply = use_reply(Some(Command::Attempt), (outline.step_count, outline.lab.clone(), outline.work.clone()));
    let job =
        if let Some(Reply::Attempt(attempt)) = reply.as_deref() { Some(Job::Mark(attempt.clone())) } else { None };
    let answer = use_answer(job, true);
    let marks: &[TaskMark] = if let Some(Answer::Marks(marks)) = answer.as_deref() { marks } else { &[] };
    // What is being typed goes to the session when the field is left.
    let typed = use_state_eq(|| outline.work.clone());
    let Some(lab) = &outline.lab else { return Html::default() };

    let field = |label: String, value: &str, oninput: Callback<InputEvent>| {
        let onchange = playground.command(Command::SetWork { work: (*typed).clone() });
        html! {
            <input class="field" type="text" aria-label={label.clone()} placeholder={label} autocomplete="off"
                value={value.to_owned()} {oninput} {onchange} />
        }
    };
    let task = |(index, task): (usize, &Task)| {
        let (mark, number) = (marks.get(index), index + 1);
        let is_done = mark.is_some_and(|mark| mark.is_done);
        let set = move |work: &mut Work, text| {
            work.answers.resize(work.answers.len().max(number), String::new());
            work.answers[index] = text;
        };
        html! {
            <li class={classes!("task", is_done.then_some("done"))}>
                <span class="task-mark" role="img" aria-label={format!("Task {number}: {}", if is_done { "done" } else { "to do" })}>
                    if is_done { <Icon glyph={Glyph::Check} /> } else { {number} }
                </span>
                <div>
                    <Markdown text={task.text.clone()} />
                    if task.goals.iter().any(|goal| matches!(goal, Goal::Answer { .. })) {
                        {field(format!("Answer to task {number}"), typed.answers.get(index).map_or("", String::as_str), typing(&typed, set))}
                    }
                    if let Some(mark) = mark {
                        <p class="dialog-hint">
                            <Prose text={mark.comment.clone()} />
                            if let Some(step) = mark.step {
                                {" "}
                                <button class="link" onclick={playground.command(Command::Show { place: Place::after(step) })}>
                                    {"Show the step"}
                                </button>
                            }
                        </p>
                    }
                </div>
            </li>
        }
    };
    html! {
        <div class="sheet" tabindex="0" data-scrolls="">
            <h2 class="lab-title">{&lab.title}</h2>
            <Markdown text={lab.introduction.clone()} />
            <ol class="tasks">{for lab.tasks.iter().enumerate().map(task)}</ol>
            <p class="caption" role="status">
                {format!("{} of {} done", marks.iter().filter(|mark| mark.is_done).count(), lab.tasks.len())}
            </p>
            <div class="toolbar">
                {field("Your name".to_owned(), &typed.name, typing(&typed, |work, text| work.name = text))}
                <span class="spacer" />
                <button class="button primary" onclick={playground.dialog(DialogKind::Share(Steps::All))}>{"Hand in"}</button>
            </div>
            <div class="toolbar wrapping">
                <button class="button small" onclick={playground.command(Command::Show { place: outline.lab_start })}>{"Go to the start"}</button>
                <button class="button small" onclick={playground.dialog(DialogKind::Lab)}>{"Edit the lab"}</button>
                <button class="button small" onclick={playground.dialog(DialogKind::Share(Steps::Given))}>{"Give it out"}</button>
            </div>
        </div>
    }
}
