use liftlab::protocol::Position;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, Node};
use yew::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The element that `web/js/editor.ts` defines: CodeMirror in a shadow root.
    #[wasm_bindgen(extends = HtmlElement, extends = Node, js_name = LiftlabEditor)]
    pub type EditorElement;

    #[wasm_bindgen(method, getter)]
    pub fn text(this: &EditorElement) -> String;

    #[wasm_bindgen(method, setter)]
    fn set_text(this: &EditorElement, text: &str);

    #[wasm_bindgen(method, js_name = markFault)]
    fn mark_fault(this: &EditorElement, line: usize, column: usize);
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Refers to an [`EditorElement`], from which the text is read back when it is needed.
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
