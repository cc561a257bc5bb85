use liftlab::protocol::{Reply, RunInput};
use yew::prelude::*;

use super::excuse;
use super::run_form::RunForm;
use super::run_report::RunTable;
use super::stepper::Stepper;
use crate::experiment::Experiment;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub experiment: Experiment,
}

#[component]
pub fn RunPane(Props { experiment }: &Props) -> Html {
    match experiment.reply.as_deref() {
        Some(Reply::Subjects(subjects)) => {
            let input: RunInput = experiment.input.as_deref().unwrap_or(&subjects.sample).clone();
            let has_calls =
                experiment.report(liftlab::protocol::Side::After).is_some_and(|report| !report.calls.is_empty());
            html! {
                <div class="sheet" tabindex="0" data-scrolls="">
                    <RunForm parameters={subjects.parameters.clone()} {input} {has_calls} />
                    if experiment.input.is_some() {
                        <RunTable experiment={experiment.clone()} />
                        <Stepper experiment={experiment.clone()} />
                    } else {
                        <p class="dialog-hint">
                            {"Runs the function before and after this step, and again at each step that you go to."}
                        </p>
                    }
                </div>
            }
        }
        Some(Reply::Problem(problem)) => excuse(problem),
        _ => Html::default(),
    }
}
