use liftlab::protocol::Position;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, Node};
use yew::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The element that `web/js/editor.ts` defines: CodeMirror in a shadow root.
    #[wasm_bindgen(extends = HtmlElement, extends = Node, js_name = LiftlabEditor)]
    type EditorElement;

    #[wasm_bindgen(method, getter)]
    fn text(this: &EditorElement) -> String;

    #[wasm_bindgen(method, setter)]
    fn set_text(this: &EditorElement, text: &str);

    #[wasm_bindgen(method, js_name = markFault)]
    fn mark_fault(this: &EditorElement, line: usize, column: usize);
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// For [`text_of`].
    pub editor: NodeRef,
    pub text: AttrValue,
    pub fault: Option<Position>,
}

#[component]
pub fn CodeEditor(props: &Props) -> Html {
    use_effect_with((props.editor.clone(), props.text.clone(), props.fault), |(editor, text, fault)| {
        let Some(editor) = editor.cast::<EditorElement>() else { return };
        editor.set_text(text);
        if let Some(fault) = fault {
            editor.mark_fault(fault.line, fault.column);
        }
    });
    html! { <liftlab-editor class="editor" autofocus=true ref={&props.editor} /> }
}

/// The text is read back only when it is needed, since it may be long.
pub fn text_of(editor: &NodeRef) -> Option<String> {
    editor.cast::<EditorElement>().map(|editor| editor.text())
}

pub fn on_control_enter(action: &Callback<()>) -> Callback<KeyboardEvent> {
    let action = action.clone();
    Callback::from(move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            action.emit(());
        }
    })
}
