use gloo_timers::callback::Timeout;
use liftlab::protocol::{Answer, Picture};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::browser;
use crate::components::widgets::{Glyph, Icon, Prose, Tool};
use crate::playground::use_playground;
use crate::state::Same;
use crate::studies::use_choice_for;

/// How long it takes to play all the frames.
const PLAY_MS: u32 = 8000;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Runs or trips, and which of their pictures.
    pub answer: Same<Answer>,
    #[prop_or_default]
    pub index: usize,
    /// What stands before its player.
    pub children: Html,
}

fn picture_in(answer: &Answer, index: usize) -> Option<&Picture> {
    match answer {
        Answer::Runs(runs) => runs.pictures.get(index),
        Answer::Trips(trips) => Some(&trips.picture),
        _ => None,
    }
}

/// A picture that the core has drawn, with a slider through its frames and its text form.
#[component]
pub fn PictureView(Props { answer, index, children }: &Props) -> Html {
    let (playground, root) = (use_playground(), use_node_ref());
    let frames = picture_in(answer, *index).map_or(0, |picture| picture.frames);
    let (chosen, choose) = use_choice_for((answer.clone(), frames));
    let shown = chosen.unwrap_or(frames);
    // The core has escaped every name in them.
    let panels = use_memo((answer.clone(), *index), |(answer, index)| {
        let panels = picture_in(answer, *index).map(|picture| picture.panels.concat());
        Html::from_html_unchecked(format!("<div class=panels>{}</div>", panels.unwrap_or_default()).into())
    });
    use_effect_with((root.clone(), answer.clone(), *index, shown), |(root, .., shown)| hide_from(root, *shown));
    let is_playing = use_state_eq(|| false);
    use_effect_with((*is_playing, shown), {
        let (is_playing, choose) = (is_playing.clone(), choose.clone());
        move |&(plays, shown)| {
            is_playing.set(plays && shown < frames);
            let timer =
                plays.then(|| Timeout::new(PLAY_MS / frames.max(1) as u32, move || choose.emit(Some(shown + 1))));
            move || drop(timer)
        }
    });
    let Some(picture) = picture_in(answer, *index) else { return Html::default() };

    let play = {
        let (is_playing, choose) = (is_playing.clone(), choose.clone());
        move |_| {
            choose.emit(Some(if shown < frames { shown } else { 0 }));
            is_playing.set(!*is_playing);
        }
    };
    let (glyph, label) =
        if *is_playing { (Glyph::Pause, "Pause the picture") } else { (Glyph::Play, "Play the picture") };
    let save = {
        let (answer, index) = (answer.clone(), *index);
        playground.callback(move |playground| {
            let name = if let Answer::Trips(_) = *answer { "trips.svg" } else { "arrays.svg" };
            picture_in(&answer, index).into_iter().for_each(|picture| playground.save(name, picture.file.as_bytes()));
        })
    };
    html! {
        <section class="picture" aria-label={picture.title.clone()}>
            <div class="toolbar">
                {children.clone()}
                <Tool {glyph} {label} onclick={play} />
                <input class="slider" type="range" aria-label="Time" min="0" max={frames.to_string()} value={shown.to_string()}
                    oninput={choose.reform(|event: InputEvent| browser::value_of(&event).parse().ok())} />
                <button class="button quiet small" title="Download as SVG" onclick={save}>{"SVG"}</button>
            </div>
            <div role="img" aria-label={picture.title.clone()} ref={root}>{(*panels).clone()}</div>
            <details class="premises">
                <summary><Icon glyph={Glyph::Chevron} />{"In words"}</summary>
                for sentence in &picture.words {
                    <p><Prose text={sentence.clone()} /></p>
                }
            </details>
        </section>
    }
}

fn hide_from(root: &NodeRef, first: usize) {
    let Some(Ok(parts)) = root.cast::<Element>().map(|root| root.query_selector_all("[data-frame]")) else { return };
    for index in 0..parts.length() {
        let part: Element = parts.get(index).expect("it is within the list").unchecked_into();
        let frame = part.get_attribute("data-frame").and_then(|frame| frame.parse::<usize>().ok());
        part.class_list().toggle_with_force("later", frame >= Some(first)).ok();
    }
}
