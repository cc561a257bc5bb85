//! Hooks with which a component asks a worker for what it shows.

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Answer, Command, Job, Reply};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::playground::use_playground;
use crate::state::Same;

/// The reply to a command, which is asked again when `occasion` changes. Until the new reply is in, the old one stays,
/// so that nothing flickers. Workers answer in order, so the last reply is to the last question.
#[hook]
pub fn use_reply<T: PartialEq + 'static>(command: Option<Command>, occasion: T) -> Option<Same<Reply>> {
    let (playground, reply) = (use_playground(), use_state(|| None));
    let (setter, is_wanted) = (reply.setter(), command.is_some());
    use_effect_with((command, occasion), move |(command, _)| match command.clone() {
        Some(command) => spawn_local(async move { setter.set(playground.inquire(command).await.map(Same::new)) }),
        None => setter.set(None),
    });
    (*reply).clone().filter(|_| is_wanted)
}

/// The answer to a job. An answer is never shown for another job than its own, unless `lingers` allows that.
#[hook]
pub fn use_answer(job: Option<Job>, lingers: bool) -> Option<Same<Answer>> {
    let (playground, known) = (use_playground(), use_state(|| None::<(Job, Same<Answer>)>));
    let setter = known.setter();
    use_effect_with(job.clone(), move |job| {
        let Some(job) = job.clone() else { return setter.set(None) };
        spawn_local(async move {
            let answer = playground.work(&job).await;
            if answer.is_some() || !lingers {
                setter.set(answer.map(|answer| (job, Same::new(answer))));
            }
        });
    });
    known
        .as_ref()
        .filter(|(done, _)| job.as_ref().is_some_and(|job| lingers || job == done))
        .map(|(_, answer)| answer.clone())
}

/// The latest value, once it has stayed the same for a moment. What depends on this keeps out of the way of a user who
/// is stepping quickly, and of the code's first paint.
#[hook]
pub fn use_settled<T: Clone + PartialEq + 'static>(value: &T) -> T {
    const MOMENT_MS: u32 = 60;
    let settled = use_state_eq(|| value.clone());
    let setter = settled.setter();
    use_effect_with(value.clone(), |value| {
        let value = value.clone();
        let timer = Timeout::new(MOMENT_MS, move || setter.set(value));
        move || drop(timer)
    });
    (*settled).clone()
}
