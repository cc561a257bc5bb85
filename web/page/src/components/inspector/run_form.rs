use liftlab::protocol::{Buffer, RunInput};
use yew::prelude::*;

use crate::components::widgets::{Form, Glyph, Icon, Tool};
use crate::forms::{change, typing};
use crate::playground::use_playground;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub parameters: Vec<String>,
    /// What the fields start with.
    pub input: RunInput,
    /// Whether the function has called one that has no body.
    pub has_calls: bool,
}

/// A field for each argument and each buffer.
#[component]
pub fn RunForm(props: &Props) -> Html {
    let playground = use_playground();
    let typed = use_state_eq(|| props.input.clone());
    use_effect_with(props.input.clone(), {
        let typed = typed.setter();
        move |input| typed.set(input.clone())
    });
    let field = |label: String, value: &str, hint: &'static str, oninput: Callback<InputEvent>| {
        html! {
            <label class="run-field">
                <span class="code clipped">{label}</span>
                <input class="field code" type="text" spellcheck="false" autocomplete="off" placeholder={hint} title={hint}
                    value={value.to_owned()} {oninput} />
            </label>
        }
    };
    let results = |input: &mut RunInput, text: String| input.results = text.split(';').map(str::to_owned).collect();
    let input = (*typed).clone();
    let run = playground.callback(move |playground| playground.run(input.clone()));
    html! {
        <Form class="run-form" label="Input of the run" onsubmit={run}>
            for (index, (parameter, value)) in props.parameters.iter().zip(&typed.arguments).enumerate() {
                {field(parameter.clone(), value, "A number, null, or a buffer: A, A+8",
                    typing(&typed, move |input, text| input.arguments[index] = text))}
            }
            for (index, buffer) in typed.buffers.iter().enumerate() {
                <div class="run-buffer">
                    {field(if buffer.name.starts_with('@') { buffer.name.clone() } else { format!("buffer {}", buffer.name) },
                        &buffer.contents, "i32: 1, 2, 3; zeros: 64; text: hello",
                        typing(&typed, move |input, text| input.buffers[index].contents = text))}
                    <Tool glyph={Glyph::Close} label={format!("Remove {}", buffer.name)}
                        onclick={change(&typed, move |input, _| _ = input.buffers.remove(index))} />
                </div>
            }
            if props.has_calls || !typed.results.is_empty() {
                {field("calls return".to_owned(), &typed.results.join(";"), "In order: 1; 2; 3. Then zero", typing(&typed, results))}
            }
            <div class="toolbar">
                <button type="button" class="button quiet" onclick={change(&typed, |input, _| add_buffer(input))}>
                    <Icon glyph={Glyph::Plus} />{"Buffer"}
                </button>
                <span class="spacer" />
                <button class="button primary"><Icon glyph={Glyph::Play} />{"Run both"}</button>
            </div>
        </Form>
    }
}

fn add_buffer(input: &mut RunInput) {
    let is_free = |name: &String| input.buffers.iter().all(|buffer| buffer.name != *name);
    let name = ('A'..='Z').map(String::from).find(is_free);
    input.buffers.extend(name.map(|name| Buffer { name, contents: "zeros: 64".to_owned(), skew: 0 }));
}
