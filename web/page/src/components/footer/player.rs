use gloo_timers::callback::Timeout;
use liftlab::protocol::{Command, Play};
use yew::prelude::*;

use crate::components::widgets::{Glyph, Tool};
use crate::playground::use_playground;

/// How long each group is shown while they play by themselves.
const PAUSE_MS: u32 = 1400;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub play: Play,
}

/// Goes through the labelled groups of edits within the step.
#[component]
pub fn Player(Props { play }: &Props) -> Html {
    let playground = use_playground();
    let is_playing = use_state_eq(|| false);
    let group = play.at.as_ref().map(|at| at.0);
    use_effect_with(group, {
        let is_playing = is_playing.clone();
        move |group| is_playing.set(*is_playing && group.is_some())
    });
    use_effect_with((*is_playing, group), {
        let playground = playground.clone();
        move |&(is_playing, group)| {
            let pause = if group.is_some() { PAUSE_MS } else { 0 };
            let timer = is_playing.then(|| Timeout::new(pause, move || playground.play_by(1)));
            move || drop(timer)
        }
    });
    if play.groups == 0 {
        return Html::default();
    }

    let (glyph, label) = if *is_playing { (Glyph::Pause, "Pause") } else { (Glyph::Play, "Play the edits") };
    let by = |by| playground.callback(move |playground| playground.play_by(by));
    // The timer must stop now: if it ran out before the answer came, it would go on to the next group.
    let stop = is_playing.setter();
    let show_whole = playground.callback(move |playground| {
        stop.set(false);
        playground.perform(Command::Play { group: None });
    });
    html! {
        <section class="player" aria-label="Edits">
            <Tool {glyph} {label} onclick={Callback::from(move |_| is_playing.set(!*is_playing))} />
            <Tool glyph={Glyph::Left} label="Previous edit" shortcut="[" onclick={by(-1)} />
            <Tool glyph={Glyph::Right} label="Next edit" shortcut="]" onclick={by(1)} />
            <span class="clipped" aria-live="polite">
                if let Some((group, label)) = &play.at {
                    <span class="faint">{format!("{} of {} ", group + 1, play.groups)}</span>
                    <strong>{label}</strong>
                } else {
                    <span class="faint">{if play.groups == 1 { "1 edit".to_owned() } else { format!("{} edits", play.groups) }}</span>
                }
            </span>
            if group.is_some() {
                <Tool glyph={Glyph::Close} label="Show the whole step" onclick={show_whole} />
            }
        </section>
    }
}
