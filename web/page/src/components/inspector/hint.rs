use liftlab::protocol::{HintRow, HintRowKind, HintSheet};
use yew::prelude::*;

use crate::components::dialog_frame::Dialog;
use crate::components::widgets::Prose;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub sheet: HintSheet,
}

/// A hint as Crellvm's paper shows one: both functions line by line, with the rules and the assertion after each line.
#[component]
pub fn HintView(Props { sheet }: &Props) -> Html {
    let shows_all = use_state_eq(|| false);
    let is_enlarged = use_state_eq(|| false);
    let enlarge = |wanted: bool| {
        let is_enlarged = is_enlarged.clone();
        Callback::from(move |()| is_enlarged.set(wanted))
    };
    let toggle = {
        let shows_all = shows_all.clone();
        move |_| shows_all.set(!*shows_all)
    };
    let outline = html! {
        <>
            <div class="toolbar wrapping">
                <label class="toolbar spacer">
                    <input class="switch" type="checkbox" checked={*shows_all} onchange={toggle} />{"Repeat the facts that still hold"}
                </label>
                if !*is_enlarged {
                    <button class="button" onclick={enlarge(true).reform(drop)}>{"Enlarge"}</button>
                }
            </div>
            <p class="dialog-hint">
                <Prose text="`a ≥ b` says that `b` may take the place of `a`. A ghost links the two sides, and `%x′` is `%x` before the phis." />
                if !sheet.may_differ.is_empty() {
                    {" Both sides agree on all values but "}<code>{sheet.may_differ.join(", ")}</code>{"."}
                }
            </p>
            <table class="hint-sheet code">
                <thead><tr><th>{"Before"}</th><th>{"After"}</th></tr></thead>
                <tbody>{for sheet.rows.iter().map(|row| row_view(row, *shows_all))}</tbody>
            </table>
            if sheet.lines_left_out > 0 {
                <p class="dialog-hint">{format!("… and {} more lines. The download has all of it.", sheet.lines_left_out)}</p>
            }
        </>
    };
    html! {
        <>
            <h3 class="caption">{"The hint for Crellvm"}</h3>
            <p class="hint-status">
                <strong class="code">{&sheet.return_code}</strong>
                if !sheet.description.is_empty() {
                    {": "}<Prose text={sheet.description.clone()} />
                }
            </p>
            if sheet.return_code == "ADMITTED" {
                <p class="dialog-hint">{"ADMITTED only says that Crellvm's rules cannot follow this step, so liftlab's own checker may still prove it."}</p>
            }
            if *is_enlarged {
                <Dialog title="The hint for Crellvm" class="widest" onleave={enlarge(false)}>
                    <div class="dialog-body">{outline}</div>
                </Dialog>
            } else if !sheet.rows.is_empty() {
                {outline}
            }
        </>
    }
}

fn row_view(row: &HintRow, shows_all: bool) -> Html {
    let kind = match row.kind {
        HintRowKind::Block => "block",
        HintRowKind::Code if row.sides[0] == row.sides[1] => "same",
        HintRowKind::Code => "differs",
        HintRowKind::Rule => "rule",
        HintRowKind::Assertion => "assertion",
        HintRowKind::Fault => {
            return html! { <tr data-kind="fault"><td colspan="2"><Prose text={row.note.clone()} /></td></tr> };
        }
    };
    // A rule is named on the side of what it concludes, and any other note stands on the left.
    let side_of_note =
        usize::from(row.kind == HintRowKind::Rule && row.sides[0].is_empty() && !row.sides[1].is_empty());
    let cell = |side: usize| {
        let carried = &row.carried[side];
        html! {
            <td>
                if side == side_of_note && !row.note.is_empty() {
                    <b>{&row.note}</b>
                }
                for text in &row.sides[side] {
                    <span>{text}</span>
                }
                if shows_all {
                    for text in carried {
                        <span class="carried">{text}</span>
                    }
                } else if !carried.is_empty() {
                    <span class="carried" title={carried.join("\n")}>{format!("{} as above", carried.len())}</span>
                }
            </td>
        }
    };
    html! { <tr data-kind={kind}>{cell(0)}{cell(1)}</tr> }
}
