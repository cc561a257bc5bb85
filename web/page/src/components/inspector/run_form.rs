use liftlab::protocol::{Buffer, Fill, RunInput, Script};
use yew::prelude::*;

use crate::browser;
use crate::components::widgets::{Form, Glyph, Icon, Select, Tool};
use crate::inputs::Inputs;
use crate::store::Kept;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub parameters: Vec<String>,
    /// The indices of those that a lifted function only passes through.
    pub passed_through: Vec<usize>,
    /// What the fields start with.
    pub sample: RunInput,
    pub inputs: Kept<Inputs>,
    /// Whether the function has called one that has no body.
    pub has_calls: bool,
}

const SAMPLE: &str = "Sample";

/// A field for each argument and each buffer. An input is changed in place, so what it has besides stays.
#[component]
pub fn RunForm(Props { parameters, passed_through, sample, inputs, has_calls }: &Props) -> Html {
    let typed = inputs.in_form(sample);
    // A change gets the index of its argument or buffer, and the text of its field.
    let edit = |index: usize, apply: fn(&mut RunInput, usize, String)| {
        let sample = sample.clone();
        inputs.change(move |inputs, text: String| apply(inputs.edit(&sample), index, text))
    };
    let field = |label: String, value: &str, hint: &'static str, onedit: Callback<String>| {
        html! {
            <label class="run-field">
                <span class="code clipped">{label}</span>
                <input class="field code" type="text" spellcheck="false" autocomplete="off" placeholder={hint} title={hint}
                    value={value.to_owned()} oninput={onedit.reform(|event: InputEvent| browser::value_of(&event))} />
            </label>
        }
    };
    let set_argument = |input: &mut RunInput, index: usize, text| input.arguments[index] = text;
    let set_buffer = |input: &mut RunInput, index: usize, text| {
        if let Some(buffer) = input.buffers.get_mut(index) {
            buffer.contents = text;
        }
    };
    let remove_buffer = |input: &mut RunInput, index: usize, _| {
        if index < input.buffers.len() {
            input.buffers.remove(index);
        }
    };
    let set_results =
        |input: &mut RunInput, _, text: String| input.results = text.split(';').map(str::to_owned).collect();
    let remove_scripts = |input: &mut RunInput, _, _| (input.script, input.script_after) = (None, None);
    let run = {
        let sample = sample.clone();
        inputs.choose(move |inputs, ()| inputs.run(inputs.in_form(&sample).clone()))
    };
    let argument = |index: usize| {
        let hint = "A number, null, or a buffer: A, A+8";
        field(parameters[index].clone(), &typed.arguments[index], hint, edit(index, set_argument))
    };
    // A counterexample may need one of them, which must not go unseen.
    let is_any_set = passed_through.iter().any(|&index| typed.arguments[index] != sample.arguments[index]);
    html! {
        <Form class="run-form" label="Input of the run" onsubmit={run}>
            {for (0..parameters.len()).filter(|index| !passed_through.contains(index)).map(argument)}
            for (index, buffer) in typed.buffers.iter().enumerate() {
                <div class="run-buffer">
                    {field(if buffer.name.starts_with('@') { buffer.name.clone() } else { format!("buffer {}", buffer.name) },
                        &buffer.contents, "i32: 1, 2, 3; zeros: 64; text: hello. With ... it is as long as needed",
                        edit(index, set_buffer))}
                    <Tool glyph={Glyph::Close} label={format!("Remove {}", buffer.name)}
                        onclick={edit(index, remove_buffer).reform(|_| String::new())} />
                </div>
            }
            if !passed_through.is_empty() {
                <details class="premises">
                    <summary>
                        <Icon glyph={Glyph::Chevron} />
                        {format!("{} passed through{}", passed_through.len(), if is_any_set { ", set by this input" } else { ", as zero" })}
                    </summary>
                    {for passed_through.iter().copied().map(argument)}
                </details>
            }
            if *has_calls || !typed.results.is_empty() {
                {field("calls return".to_owned(), &typed.results.join(";"), "In order: 1; 2; 3. Then zero", edit(0, set_results))}
            }
            {field("cache".to_owned(), &typed.cache, "Bytes, ways, line, as 4096, 4, 64; or chosen", edit(0, |input, _, text| input.cache = text))}
            if typed.script.is_some() || typed.script_after.is_some() {
                <div class="run-buffer">
                    <ul class="run-script" aria-label="What the counterexample adds">
                        for line in script_lines(typed) {
                            <li>{line}</li>
                        }
                    </ul>
                    <Tool glyph={Glyph::Close} label="Run without these"
                        onclick={edit(0, remove_scripts).reform(|_| String::new())} />
                </div>
            }
            <div class="toolbar">
                <button type="button" class="button quiet" onclick={edit(0, |input, _, _| add_buffer(input)).reform(|_| String::new())}>
                    <Icon glyph={Glyph::Plus} />{"Buffer"}
                </button>
                <span class="spacer" />
                {choice(inputs, sample)}
                <button class="button primary"><Icon glyph={Glyph::Play} />{"Run both"}</button>
            </div>
        </Form>
    }
}

/// What a counterexample has settled besides the fields, in words.
fn script_lines(input: &RunInput) -> Vec<String> {
    /// A loop can make thousands of calls and choices.
    const SHOWN: usize = 6;
    let first = if input.script_after.is_some() { "Before" } else { "On both sides" };
    let mut lines = Vec::new();
    for (side, script) in [(first, &input.script), ("After", &input.script_after)] {
        let Some(Script { results, fills, choices }) = script.as_deref() else { continue };
        let list = |items: &[String]| {
            let rest = if items.len() > SHOWN { ", …" } else { "" };
            format!("{}{rest}", items[..items.len().min(SHOWN)].join(", "))
        };
        if let Some(results) = results {
            lines.push(format!("{side}, calls return {}.", list(results)));
        }
        for Fill { call, at, count, byte } in fills.iter().take(SHOWN) {
            let place = if at.parse::<usize>().is_ok() { format!("its argument {at}") } else { at.clone() };
            let bytes = if *count == 1 { "1 byte".to_owned() } else { format!("{count} bytes") };
            lines.push(format!("{side}, call {} sets {bytes} at {place} to {byte:#04x}.", call + 1));
        }
        if fills.len() > SHOWN {
            lines.push(format!("{side}, calls write {} more times.", fills.len() - SHOWN));
        }
        if !choices.is_empty() {
            lines.push(format!("{side}, undef, freeze and the like choose {}, and then zero.", list(choices)));
        }
    }
    lines
}

/// The inputs that the function has had, and the sample.
fn choice(inputs: &Kept<Inputs>, sample: &RunInput) -> Html {
    let Some(shown) = inputs.shown_for(sample.arguments.len()) else { return Html::default() };
    let fitting =
        inputs.all.iter().enumerate().filter(|(_, named)| named.input.arguments.len() == sample.arguments.len());
    let mut options: Vec<(String, String)> =
        fitting.map(|(index, named)| (index.to_string(), named.title.clone())).collect();
    if options.iter().all(|(_, title)| title != SAMPLE) {
        options.push((SAMPLE.to_owned(), SAMPLE.to_owned()));
    }
    let sample = sample.clone();
    let onchange = inputs.choose(move |inputs, value: String| match value.parse() {
        Ok(index) => inputs.shown = index,
        Err(_) => inputs.lend(SAMPLE, sample.clone()),
    });
    html! {
        <Select label="Which input" {options} value={shown.to_string()} {onchange} />
    }
}

fn add_buffer(input: &mut RunInput) {
    let is_free = |name: &String| input.buffers.iter().all(|buffer| buffer.name != *name);
    let name = ('A'..='Z').map(String::from).find(is_free);
    input.buffers.extend(name.map(|name| Buffer { name, contents: "zeros: 64".to_owned(), skew: 0 }));
}
