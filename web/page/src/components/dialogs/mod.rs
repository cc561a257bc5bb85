//! The dialogs. At most one is open, and it shows the notices while it is.

mod check;
mod code_editor;
mod edit;
mod frame;
mod functions;
mod goal;
mod keys;
mod lab;
mod loop_menu;
mod note;
mod open;
mod option_control;
mod palette;
mod pass_form;
mod share;

use yew::prelude::*;

use self::check::CheckDialog;
use self::edit::EditDialog;
use self::functions::FunctionDialog;
use self::keys::KeysDialog;
use self::lab::LabDialog;
use self::loop_menu::LoopMenu;
use self::note::NoteDialog;
use self::open::OpenDialog;
use self::palette::Palette;
use self::share::ShareDialog;
use crate::state::{DialogKind, State};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub state: State,
}

#[component]
pub fn Dialogs(Props { state }: &Props) -> Html {
    let (notice, doing) = (state.notice.clone(), state.busy.first().copied());
    match (state.dialog.clone(), &state.scene) {
        (Some(DialogKind::Keys), _) => html! { <KeysDialog /> },
        (Some(DialogKind::Check), _) => html! { <CheckDialog {notice} {doing} /> },
        (Some(DialogKind::Open), _) | (_, None) => {
            html! { <OpenDialog draft={state.draft.clone()} {notice} {doing} /> }
        }
        (Some(DialogKind::Functions), Some(scene)) => {
            html! { <FunctionDialog outline={scene.outline.clone()} {notice} {doing} /> }
        }
        (Some(DialogKind::Transform), Some(scene)) => html! {
            <Palette passes={state.passes.clone()} function={scene.outline.function.clone()} {notice} {doing} />
        },
        (Some(DialogKind::Loop { function, header }), _) => html! { <LoopMenu {function} {header} {notice} {doing} /> },
        (Some(DialogKind::Edit), Some(scene)) => {
            html! { <EditDialog function={scene.outline.function.clone()} {notice} {doing} /> }
        }
        (Some(DialogKind::Note), Some(scene)) => html! { <NoteDialog outline={scene.outline.clone()} /> },
        (Some(DialogKind::Lab), Some(scene)) => html! {
            <LabDialog outline={scene.outline.clone()} run_input={state.run_input.clone()} {notice} />
        },
        (Some(DialogKind::Share(steps)), Some(scene)) => html! {
            <ShareDialog outline={scene.outline.clone()} verdicts={state.verdicts.clone()} {steps} {notice} {doing} />
        },
        (None, _) => Html::default(),
    }
}
