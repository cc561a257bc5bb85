use yew::prelude::*;

use crate::browser;
use crate::components::dialog_frame::Dialog;

/// Some keys, and what they do.
type Binding = (&'static [&'static str], &'static str);

/// By the place where they work.
#[rustfmt::skip]
const KEYS: &[(&str, &[Binding])] = &[
    ("Anywhere", &[
        (&["←", "→"], "Previous and next step"),
        (&["Ctrl+Z", "Ctrl+Shift+Z"], "Undo and redo"),
        (&["[", "]"], "Previous and next edit within the step"),
        (&["S"], "Type in the source"),
        (&["T"], "Transform"),
        (&["C"], "Show the code as C, or as IR"),
        (&["E"], "Edit by hand"),
        (&["N"], "Write a note on the step"),
        (&["P"], "Present; Esc ends it"),
        (&["F"], "Choose a function"),
        (&["O"], "Open"),
        (&["R"], "Recent work"),
        (&["Esc"], "Stop following"),
    ]),
    ("In the source", &[
        (&["Ctrl+Z", "Ctrl+Shift+Z"], "Undo and redo typing"),
        (&["Ctrl+Enter"], "Follow the expression, or list the loop's transforms"),
        (&["Esc"], "Back to the steps"),
    ]),
    ("In the code", &[
        (&["↑", "↓"], "Move from line to line"),
        (&["Enter"], "Follow the line"),
        (&["L"], "List the loop's transforms"),
    ]),
    ("In the graph", &[
        (&["←", "↑", "→", "↓"], "Pan"),
        (&["+", "−", "0"], "Zoom in, zoom out, fit"),
        (&["N", "P"], "Select the next or the previous block"),
    ]),
];

#[component]
pub fn KeysDialog() -> Html {
    html! {
        <Dialog title="Keys" class="narrow">
            <div class="dialog-body">
                for (place, keys) in KEYS {
                    <h3 class="caption">{*place}</h3>
                    <dl class="keys">
                        for (keys, effect) in *keys {
                            <dt>{for keys.iter().map(|key| html! { <kbd>{*key}</kbd> })}</dt>
                            <dd>{*effect}</dd>
                        }
                    </dl>
                }
            </div>
            <footer class="dialog-footer">
                <a class="link dialog-hint" href={browser::release_file("licences.txt")} target="_blank">
                    {"The licences of liftlab and of what it contains"}
                </a>
            </footer>
        </Dialog>
    }
}
