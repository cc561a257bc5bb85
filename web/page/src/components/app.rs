use liftlab::protocol::Export;
use yew::prelude::*;

use super::compact_header::CompactHeader;
use super::dialogs::Dialogs;
use super::header::Header;
use super::widgets::{Busy, Glyph, Icon, NoticeView};
use super::workspace::Workspace;
use crate::gestures;
use crate::playground::Playground;
use crate::state::{Mode, State};
use crate::store::{Desk, Folder};

#[component]
pub fn App() -> Html {
    let state = use_reducer(State::default);
    let playground = (*use_memo((), |()| Playground::new(state.dispatcher()))).clone();
    use_effect_with(playground.clone(), |playground| {
        playground.start();
        let listeners = gestures::listen(playground);
        move || drop(listeners)
    });

    let save = playground.callback(|playground| playground.download(Export::Trace(Default::default())));
    let outline = state.scene.as_ref().map(|scene| scene.outline.clone());
    let no_desk = use_memo((), |()| Desk::new(Folder::new(false)));
    let desk = state.scene.as_ref().map_or(&*no_desk, |scene| &scene.desk).clone();
    html! {
        <ContextProvider<Playground> context={playground}>
        <ContextProvider<Desk> context={desk}>
            if state.mode == Mode::Work {
                <Header {outline} />
            } else {
                <CompactHeader {outline} mode={state.mode} />
            }
            if state.is_unsaved {
                <aside class="banner" aria-label="Storage">
                    <Icon glyph={Glyph::Warning} />
                    <span role="status">{"The browser's storage is full or switched off, so a reload would lose this work."}</span>
                    <button class="button" onclick={save}>{"Save it as a file"}</button>
                </aside>
            }
            <main>
                if let Some(scene) = &state.scene {
                    <Workspace scene={scene.clone()} verdicts={state.verdicts.clone()} tab={state.tab}
                        lag={state.lag.clone()} mode={state.mode}
                        selected_block={state.selected_block.clone()} refused={state.refused.clone()}
                        reveal={state.reveal.clone()} set_aside={state.set_aside.clone()} />
                }
            </main>
            if state.dialog.is_some() {
                <Dialogs state={(*state).clone()} />
            } else {
                <div class="toasts">
                    <NoticeView notice={state.notice.clone()} dismissible=true />
                    <Busy doing={state.busy.first().copied()} />
                </div>
            }
        </ContextProvider<Desk>>
        </ContextProvider<Playground>>
    }
}
