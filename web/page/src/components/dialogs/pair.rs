use yew::prelude::*;

use super::code_editor::on_control_enter;
use super::open::WayToOpen;
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, FileButton, Glyph, NoticeView, Tool};
use crate::playground::{Slot, SlotContent, use_playground};
use crate::state::Notice;
use crate::store::{Kept, use_kept};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

/// Makes a trace of two texts from elsewhere, typed, pasted or in files.
#[component]
pub fn PairDialog(props: &Props) -> Html {
    let playground = use_playground();
    let source = use_kept::<SlotContent>(&Slot::Source.name());
    let target = use_kept::<SlotContent>(&Slot::Target.name());
    let hint = use_kept::<SlotContent>(&Slot::Hint.name());
    let open = playground.callback(|playground| playground.open_pair());

    let slot = |slot: Slot, kept: &Kept<SlotContent>, summary: &'static str| {
        let playground = playground.clone();
        let onchoose = Callback::from(move |file| playground.give_to_pair(vec![file], Some(slot)));
        html! {
            <div class="pair-slot" data-slot={slot.label()}>
                <div class="toolbar">
                    <strong>{slot.label()}</strong>
                    <span class="spacer" />
                    <FileButton text="Choose a file…" label={format!("{} file", slot.label())} {onchoose} />
                </div>
                if let Some((name, _)) = &kept.file {
                    <div class="toolbar pair-file">
                        <code class="clipped">{name}</code>
                        <Tool glyph={Glyph::Close} label={format!("Take out {name}")} onclick={kept.change(|kept, _| kept.file = None)} />
                    </div>
                } else {
                    <textarea class="field code" rows={if slot == Slot::Hint { "1" } else { "14" }} wrap="off" spellcheck="false"
                        aria-label={slot.label()} placeholder={summary}
                        value={kept.text.clone()} oninput={kept.typing(|kept, text| kept.text = text)} />
                }
            </div>
        }
    };
    html! {
        <Dialog title="Open" class={classes!("wide", "pair")}>
            <div class="dialog-body" onkeydown={on_control_enter(&open)}>
                <WayToOpen is_pair=true />
                <div class="pair-slots">
                    {slot(Slot::Source, &source, "C or IR before a change, or IR with both @src and @tgt")}
                    {slot(Slot::Target, &target, "C or IR after it")}
                </div>
                {slot(Slot::Hint, &hint, "Crellvm's JSON, if there is any")}
                <NoticeView notice={props.notice.clone()} />
            </div>
            <footer class="dialog-footer">
                <span class="dialog-hint">{"They become a trace of one step, with a diff, a verdict and a link."}</span>
                <Busy doing={props.doing} />
                <button class="button primary" title="Ctrl+Enter" disabled={source.input(Slot::Source).is_none()}
                    onclick={open.reform(|_| ())}>{"Open"}</button>
            </footer>
        </Dialog>
    }
}
