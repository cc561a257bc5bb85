//! The dialogs. At most one is open, and it shows the notices while it is.

mod code_editor;
mod edit;
mod functions;
mod give_out;
mod goal;
mod guest;
mod hand_in;
mod keys;
mod lab;
mod link;
mod loop_menu;
mod note;
mod open;
mod option_control;
mod pair;
mod palette;
mod pass_form;
mod recent;
mod share;

use yew::prelude::*;

use self::edit::EditDialog;
use self::functions::FunctionDialog;
use self::give_out::GiveOutDialog;
use self::guest::GuestDialog;
use self::hand_in::HandInDialog;
use self::keys::KeysDialog;
use self::lab::LabDialog;
use self::loop_menu::LoopMenu;
use self::note::NoteDialog;
use self::open::OpenDialog;
use self::pair::PairDialog;
use self::palette::Palette;
use self::recent::RecentDialog;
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
        (Some(DialogKind::Pair), _) => html! { <PairDialog {notice} {doing} /> },
        (Some(DialogKind::Recent), _) => html! { <RecentDialog {notice} {doing} /> },
        (Some(DialogKind::Guest(guests)), _) => html! { <GuestDialog {guests} {notice} {doing} /> },
        (Some(DialogKind::Open), _) | (_, None) => {
            html! { <OpenDialog texts_given={state.texts_given} {notice} {doing} /> }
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
            <LabDialog outline={scene.outline.clone()} {notice} {doing} />
        },
        (Some(DialogKind::Share), Some(scene)) => html! {
            <ShareDialog outline={scene.outline.clone()} verdicts={state.verdicts.clone()} {notice} {doing} />
        },
        (Some(DialogKind::HandIn), Some(scene)) => {
            html! { <HandInDialog outline={scene.outline.clone()} {notice} {doing} /> }
        }
        (Some(DialogKind::GiveOut), Some(scene)) => html! {
            <GiveOutDialog outline={scene.outline.clone()} verdicts={state.verdicts.clone()} {notice} {doing} />
        },
        (None, _) => Html::default(),
    }
}
