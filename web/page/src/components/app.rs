use yew::prelude::*;

use super::busy::Busy;
use super::comparison::ComparisonView;
use super::header::Header;
use super::notice::NoticeView;
use super::open_dialog::OpenDialog;
use super::palette::Palette;
use super::remarks::Remarks;
use super::share_dialog::ShareDialog;
use super::step_list::StepList;
use crate::gestures;
use crate::playground::Playground;
use crate::state::{DialogKind, State};

#[component]
pub fn App() -> Html {
    let state = use_reducer(State::default);
    let playground = (*use_memo((), |()| Playground::new(state.dispatcher()))).clone();
    use_effect_with(playground.clone(), |playground| {
        playground.start();
        let listeners = gestures::listen(playground);
        move || drop(listeners)
    });

    let notice = state.notice.clone();
    let is_busy = state.busy > 0;
    let overlay = match (state.dialog, &state.outline) {
        (Some(DialogKind::Open), _) => html! { <OpenDialog draft={state.draft.clone()} {notice} {is_busy} /> },
        (Some(DialogKind::Transform), Some(outline)) => html! {
            <Palette passes={state.passes.clone()} function={outline.function.clone()} {notice} {is_busy} />
        },
        (Some(DialogKind::Share), Some(outline)) => html! { <ShareDialog outline={outline.clone()} {notice} /> },
        _ => html! {
            <div class="toasts">
                <NoticeView {notice} dismissible=true />
                <Busy {is_busy} />
            </div>
        },
    };

    html! {
        <ContextProvider<Playground> context={playground}>
            <Header outline={state.outline.clone()} />
            <main class="workspace" aria-busy={is_busy.to_string()}>
                if let Some(outline) = &state.outline {
                    <StepList outline={outline.clone()} verdicts={state.verdicts.clone()} />
                    <ComparisonView outline={outline.clone()} />
                    <Remarks outline={outline.clone()} verdicts={state.verdicts.clone()} />
                }
            </main>
            {overlay}
        </ContextProvider<Playground>>
    }
}
