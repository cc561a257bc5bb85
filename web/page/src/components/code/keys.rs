//! Keys by which a line keeps its elements, and so its style and layout, at another step or in another row.

use std::collections::HashSet;

use liftlab::protocol::Line;
use yew::virtual_dom::Key;

/// Gives out the keys of one pane, from top to bottom.
#[derive(Default)]
pub struct Keys {
    taken: HashSet<Key>,
    last: String,
}

impl Keys {
    /// A line is known by its text. A gap, a blank line or a repeat is known by the line above it.
    pub fn next(&mut self, line: Option<&Line>) -> Key {
        let text: String = line.iter().flat_map(|line| &line.spans).map(|span| &*span.text).collect();
        let key = Key::from(&*text);
        if text.is_empty() || !self.taken.insert(key.clone()) {
            // No text has a line break, so this is no line's own key.
            self.last.push('\n');
            return Key::from(&*self.last);
        }
        self.last = text;
        key
    }
}
