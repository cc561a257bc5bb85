//! The ways in which work leaves the tab: files, links and an exported page.

use std::rc::Rc;

use liftlab::protocol::{Answer, Chapter, Command, Export, Job, Judgement, Link, Outline, Reply, Selection, Steps};
use yew::{BaseComponent, Html, Properties};

use super::Playground;
use crate::checking::reworded;
use crate::state::Notice;
use crate::verdicts::Verdicts;
use crate::{address, browser, services};

#[derive(Clone, PartialEq)]
pub struct Page {
    pub chapter: Chapter,
    pub note: Html,
    pub weakest: Option<Judgement>,
}

#[derive(Properties, PartialEq)]
pub struct StoryProps {
    pub title: String,
    /// A lab's introduction, and then its tasks.
    pub lab: Vec<Html>,
    pub pages: Vec<Page>,
}

impl Playground {
    pub fn download(&self, what: Export) {
        self.commit_answers();
        self.spawn(async move |playground| {
            if let Some(Reply::File(file)) = playground.ask(Command::Export { what }).await {
                playground.save(&file.name, &file.bytes);
            }
        });
    }

    /// These steps, with the tab that is open.
    pub fn selection(&self, steps: Steps) -> Selection {
        let mut selection = Selection::from(steps);
        selection.tab = self.tab.get();
        selection
    }

    pub async fn link(&self, selection: Selection) -> Option<Link> {
        self.dismiss_notice();
        let reply = self.ask(Command::Link { site: address::site(), selection }).await?;
        if let Reply::Link(link) = reply { Some(link) } else { None }
    }

    /// Saves steps as one HTML file, which the component `Story` draws.
    pub fn export_page<Story: BaseComponent<Properties = StoryProps>>(
        &self,
        outline: Rc<Outline>,
        verdicts: Rc<Verdicts>,
        steps: Steps,
    ) {
        self.spawn(async move |playground| {
            let Some(Reply::Story(chapters)) = playground.ask(Command::Story { steps }).await else { return };
            let mut pages = Vec::new();
            for chapter in chapters {
                let is_known =
                    chapter.function == outline.function && verdicts.on_parts(chapter.step, &chapter.claims).is_some();
                let own = if is_known { Some(Verdicts::clone(&verdicts)) } else { playground.judge(&chapter).await };
                let Some(own) = own else { return };
                let weakest = own.on_parts(chapter.step, &chapter.claims).and_then(|all| Some(all.first()?.1.clone()));
                let note = services::markdown(chapter.note.as_deref().unwrap_or_default()).await;
                pages.push(Page { chapter, note, weakest });
            }
            let lab = outline.lab.as_ref().filter(|_| steps != Steps::Result);
            let mut texts = Vec::new();
            for text in lab
                .iter()
                .flat_map(|lab| [&lab.introduction].into_iter().chain(lab.tasks.iter().map(|task| &task.text)))
            {
                texts.push(services::markdown(text).await);
            }
            let title = lab.map_or(&outline.name, |lab| &lab.title).clone();
            let root = browser::document().create_element("div").expect("that is a tag's name");
            let story = StoryProps { title: title.clone(), lab: texts, pages };
            let drawn = yew::Renderer::<Story>::with_root_and_props(root.clone(), story).render();
            browser::after_paint().await;
            match services::stand_alone(&title, &root).await.ok().and_then(|html| html.as_string()) {
                Some(html) => playground.save(&format!("{}.html", outline.name), html.as_bytes()),
                None => playground.notify(Notice::new("Nothing was saved", "The page's styles could not be loaded.")),
            }
            drawn.destroy();
        });
    }

    /// The verdicts on the function that a chapter shows. `None` if the user has stopped the checking.
    async fn judge(&self, Chapter { step, function, claims, .. }: &Chapter) -> Option<Verdicts> {
        let mut verdicts = Verdicts::default();
        for &part in claims {
            let mut all = Vec::new();
            let ask = |index| self.ask(Command::Claim { step: *step, part, function: function.clone(), index });
            while let Reply::Claim(Some(claim)) = ask(all.len()).await? {
                all.push(claim);
            }
            let Answer::Judgements(judgements) = &*self.work(&Job::Judge(all)).await? else { return None };
            verdicts.insert((*step, part), reworded(&self.engine, (*step, part), judgements.clone()).await);
        }
        Some(verdicts)
    }

    pub fn save(&self, name: &str, bytes: &[u8]) {
        if browser::download(name, bytes).is_err() {
            self.notify(Notice::new("Nothing was saved", "The browser refused the download."));
        }
    }
}
