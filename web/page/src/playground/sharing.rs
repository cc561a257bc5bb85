//! The ways in which work leaves the tab: files, links and an exported page.

use std::rc::Rc;

use liftlab::protocol::{Command, Export, Link, Outline, Reply, Selection};

use super::Playground;
use crate::components::{Page, Story, StoryProps};
use crate::state::Notice;
use crate::verdicts::Verdicts;
use crate::{browser, services};

impl Playground {
    pub fn download(&self, what: Export) {
        self.spawn(async move |playground| {
            if let Some(Reply::File(file)) = playground.ask(Command::Export { what }).await {
                playground.save(&file.name, &file.bytes);
            }
        });
    }

    pub async fn link(&self, selection: Selection) -> Option<Link> {
        self.dismiss_notice();
        let reply = self.ask(Command::Link { site: browser::site(), selection }).await?;
        if let Reply::Link(link) = reply { Some(link) } else { None }
    }

    /// Saves the branch that is shown as one HTML file, which the page's own components draw.
    pub fn export_page(&self, outline: Rc<Outline>, verdicts: Rc<Verdicts>) {
        self.spawn(async move |playground| {
            let Some(Reply::Story(chapters)) = playground.ask(Command::Story).await else { return };
            let mut pages = Vec::new();
            for chapter in chapters {
                let entry = outline.steps.iter().find(|entry| entry.step == chapter.step);
                let weakest = entry.and_then(|entry| Some(verdicts.on(entry, None)?.first()?.1.clone()));
                let note = services::markdown(chapter.note.as_deref().unwrap_or_default()).await;
                pages.push(Page { chapter, note, weakest });
            }
            let title = outline.lab.as_ref().map_or(&outline.name, |lab| &lab.title).clone();
            let root = browser::document().create_element("div").expect("that is a tag's name");
            let drawn =
                yew::Renderer::<Story>::with_root_and_props(root.clone(), StoryProps { title: title.clone(), pages })
                    .render();
            browser::after_paint().await;
            match services::stand_alone(&title, &root).await.ok().and_then(|html| html.as_string()) {
                Some(html) => playground.save(&format!("{}.html", outline.name), html.as_bytes()),
                None => playground.notify(Notice::new("Nothing was saved", "The page's styles could not be loaded.")),
            }
            drawn.destroy();
        });
    }

    fn save(&self, name: &str, bytes: &[u8]) {
        if browser::download(name, bytes).is_err() {
            self.notify(Notice::new("Nothing was saved", "The browser refused the download."));
        }
    }
}
