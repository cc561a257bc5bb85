use yew::prelude::*;

use super::{Glyph, Icon};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub glyph: Glyph,
    pub label: AttrValue,
    /// Its key, for the tooltip.
    #[prop_or_default]
    pub shortcut: Option<&'static str>,
    #[prop_or_default]
    pub disabled: bool,
    pub onclick: Callback<MouseEvent>,
}

/// A button that shows only an icon.
#[component]
pub fn Tool(Props { glyph, label, shortcut, disabled, onclick }: &Props) -> Html {
    let title = shortcut.map_or(label.to_string(), |key| format!("{label} ({key})"));
    html! {
        <button type="button" class="button quiet square" aria-label={label} {title} disabled={*disabled} {onclick}>
            <Icon glyph={*glyph} />
        </button>
    }
}
