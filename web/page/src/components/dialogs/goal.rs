use liftlab::protocol::{Goal, RunInput, Verdict};
use yew::prelude::*;

use crate::browser;
use crate::components::widgets::Select;

const KINDS: [&str; 7] = [
    "Uses the pass",
    "Is judged",
    "Runs at most",
    "Has the text",
    "Lacks the text",
    "Types the answer",
    "Keeps the meaning",
];
const VERDICTS: [Verdict; 5] =
    [Verdict::Proved, Verdict::Conditional, Verdict::Bounded, Verdict::Tested, Verdict::Refuted];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub goal: Goal,
    /// What the Run pane last ran the task's function on.
    pub run_input: Option<RunInput>,
    /// Whether it is in the lab that is open. Students can open this form, so the answers of such a goal are not shown.
    pub is_saved: bool,
    pub onchange: Callback<Goal>,
}

/// The kind of a goal, and the fields of that kind.
#[component]
pub fn GoalForm(Props { goal, run_input, is_saved, onchange }: &Props) -> Html {
    let typed = use_mut_ref(|| None);
    let text = |label: &'static str, hint: &'static str, value: String, make: Box<dyn Fn(String) -> Goal>| {
        let oninput = onchange.reform(move |event: InputEvent| make(browser::value_of(&event)));
        html! { <input class="field code grow" type="text" aria-label={label} placeholder={hint} spellcheck="false" {value} {oninput} /> }
    };
    let choice = |label: &'static str,
                  words: &[&'static str],
                  chosen: Option<usize>,
                  make: Box<dyn Fn(usize) -> Goal>| {
        let onchange = onchange.reform(move |index: String| make(index.parse().unwrap_or(0)));
        let options: Vec<_> =
            words.iter().enumerate().map(|(index, &word)| (index.to_string(), word.to_owned())).collect();
        html! { <Select {label} {options} value={chosen.map(|index| index.to_string()).unwrap_or_default()} {onchange} /> }
    };
    let last_run = run_input.clone();
    let (kind, fields) = match goal.clone() {
        Goal::Uses { pass } => {
            (0, text("Pass", "loop-unroll<count=4>, or edit", pass, Box::new(|pass| Goal::Uses { pass })))
        }
        Goal::Verdict { verdict } => {
            let chosen = VERDICTS.iter().position(|&other| other == verdict);
            (
                1,
                choice(
                    "Verdict",
                    &VERDICTS.map(Verdict::word),
                    chosen,
                    Box::new(|index| Goal::Verdict { verdict: VERDICTS[index] }),
                ),
            )
        }
        Goal::Runs { input, count, most } => {
            let (chosen, arguments) =
                (Goal::COUNTS.iter().position(|&other| other == count), input.arguments.join(", "));
            let runs = |input: &RunInput, count: &str, most| Goal::Runs {
                input: input.clone(),
                count: count.to_owned(),
                most,
            };
            let take = last_run.as_ref().filter(|&last| *last != input).map(|last| runs(last, &count, most));
            let cache = if input.cache.is_empty() { String::new() } else { format!(", cache {}", input.cache) };
            let same_input = input.clone();
            let fields = html! {
                <>
                    {text("Most", "60", most.to_string(), Box::new(move |most| runs(&same_input, &count, most.trim().parse().unwrap_or(0))))}
                    {choice("Counted", &Goal::COUNTS, chosen, Box::new(move |index| runs(&input, Goal::COUNTS[index], most)))}
                    <span class="dialog-hint clipped">
                        {if arguments.is_empty() { "on no input: give one in Run".to_owned() } else { format!("on ({arguments}){cache}") }}
                    </span>
                    if let Some(goal) = take {
                        <button class="button" onclick={onchange.reform(move |_| goal.clone())}>{"Take the last run's"}</button>
                    }
                </>
            };
            (2, fields)
        }
        Goal::Contains { text: words } => (3, text("Text", "switch", words, Box::new(|text| Goal::Contains { text }))),
        Goal::Lacks { text: words } => (4, text("Text", "alloca", words, Box::new(|text| Goal::Lacks { text }))),
        Goal::Answer { accepted } => {
            let list = accepted.join(";");
            let is_hidden = *is_saved && !list.is_empty() && typed.borrow().as_ref() != Some(&list);
            let make = move |list: String| {
                let accepted = list.split(';').map(str::to_owned).collect();
                typed.replace(Some(list));
                Goal::Answer { accepted }
            };
            let (hint, list) =
                if is_hidden { ("Hidden: type to replace them", String::new()) } else { ("4; four", list) };
            (5, text("Accepted answers", hint, list, Box::new(make)))
        }
        Goal::Keeps { verdict } => {
            let chosen = VERDICTS.iter().position(|&other| other == verdict);
            let make = Box::new(|index| Goal::Keeps { verdict: VERDICTS[index] });
            // A source that is refuted keeps nothing, so the last verdict is not offered.
            (6, choice("Verdict", &VERDICTS.map(Verdict::word)[..4], chosen, make))
        }
        _ => (KINDS.len(), html! { <span class="dialog-hint">{"A goal of a newer liftlab"}</span> }),
    };
    let of_kind = move |kind| match kind {
        0 => Goal::Uses { pass: String::new() },
        1 => Goal::Verdict { verdict: Verdict::Proved },
        2 => Goal::Runs { input: last_run.clone().unwrap_or_default(), count: Goal::COUNTS[1].to_owned(), most: 100 },
        3 => Goal::Contains { text: String::new() },
        4 => Goal::Lacks { text: String::new() },
        5 => Goal::Answer { accepted: Vec::new() },
        _ => Goal::Keeps { verdict: Verdict::Tested },
    };
    html! { <div class="goal" key={kind}>{choice("Goal", &KINDS, Some(kind), Box::new(of_kind))}{fields}</div> }
}
