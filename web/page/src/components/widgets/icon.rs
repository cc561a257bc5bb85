use yew::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Glyph {
    AtMost,
    Branch,
    Check,
    CheckIf,
    Chevron,
    Close,
    Columns,
    Compare,
    Dash,
    Dots,
    Download,
    First,
    Fit,
    Follow,
    Info,
    Keyboard,
    Left,
    Link,
    Logo,
    Narrow,
    Note,
    Open,
    Pause,
    Pencil,
    Play,
    Plus,
    Question,
    Redo,
    Right,
    Roughly,
    Rows,
    Screen,
    Sheet,
    Undo,
    Warning,
    Widen,
}

impl Glyph {
    /// Strokes on a grid of 16 by 16.
    fn path(self) -> &'static str {
        match self {
            Glyph::AtMost => "M12 2.5 4 6l8 3.5M4 13h8",
            Glyph::Branch => "M4 2v4a4 4 0 0 0 4 4h5M10.5 7.5 13 10l-2.5 2.5",
            Glyph::Check => "m3 8.5 3.5 3.5L13 4.5",
            Glyph::CheckIf => "m3 6.5 3 3L12.5 3M3.5 13.5h9",
            Glyph::Chevron => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Glyph::Close => "m4 4 8 8M12 4l-8 8",
            Glyph::Columns => "M2.5 3h11v10h-11zM8 3v10",
            Glyph::Compare => "M3 5.5h10M10.5 3 13 5.5 10.5 8M13 10.5H3M5.5 8 3 10.5 5.5 13",
            Glyph::Dash => "M4 8h8",
            Glyph::Dots => "M3.5 8h.1M8 8h.1M12.5 8h.1",
            Glyph::Download => "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
            Glyph::First => "M4 3.5v9M12 3.5 7.5 8l4.5 4.5",
            Glyph::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
            Glyph::Follow => "M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9",
            Glyph::Info => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5v.1",
            Glyph::Keyboard => "M1.5 4h13v8h-13zM5 9.5h6M4.5 6.5h.1M8 6.5h.1M11.5 6.5h.1",
            Glyph::Left => "M10 3.5 5.5 8l4.5 4.5",
            Glyph::Link => "m6 10 4-4M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
            Glyph::Logo => "M3.5 13h9M3.5 10h9M4.5 6.5 8 3l3.5 3.5",
            Glyph::Narrow => "M1.5 8h5M4 5.5 6.5 8 4 10.5M14.5 8h-5M12 5.5 9.5 8l2.5 2.5",
            Glyph::Note => "M2.5 3h11v8H7l-3 2.5V11H2.5zM5.5 6h5M5.5 8.3h3",
            Glyph::Open => "M2 12.5v-9h4l1.5 2H14v7z",
            Glyph::Pause => "M5.5 3.5v9M10.5 3.5v9",
            Glyph::Pencil => "m2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4 12 6.5",
            Glyph::Play => "M4.5 3v10l8.5-5z",
            Glyph::Plus => "M8 3v10M3 8h10",
            Glyph::Question => "M5 5.5a3 3 0 1 1 4.5 2.6Q8 8.8 8 10M8 13.5v.1",
            Glyph::Redo => "m10 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
            Glyph::Right => "M6 3.5 10.5 8 6 12.5",
            Glyph::Roughly => "M3 6q2.5-3 5-.5t5-.5M3 11q2.5-3 5-.5t5-.5",
            Glyph::Rows => "M2.5 3h11v10h-11zM2.5 8h11",
            Glyph::Screen => "M1.5 3h13M2.5 3v7.5h11V3M8 10.5V12l-2.5 2M8 12l2.5 2",
            Glyph::Sheet => "M2.5 3h11v10h-11z",
            Glyph::Undo => "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
            Glyph::Warning => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
            Glyph::Widen => "M2 8h12M4.5 5.5 2 8l2.5 2.5M11.5 5.5 14 8l-2.5 2.5",
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub glyph: Glyph,
}

#[component]
pub fn Icon(props: &Props) -> Html {
    html! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={props.glyph.path()} /></svg>
    }
}
