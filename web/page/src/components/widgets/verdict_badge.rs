use liftlab::protocol::Verdict;
use yew::prelude::*;

use super::{Glyph, Icon};
use crate::verdicts::Standing;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub standing: Option<Standing>,
}

/// Each verdict has a sign of its own, so colour only repeats it.
#[component]
pub fn VerdictBadge(props: &Props) -> Html {
    let (word, glyph) = match props.standing {
        None => return Html::default(),
        Some(Standing::Pending) => ("checking", Glyph::Dots),
        Some(Standing::Judged(verdict)) => (verdict.word(), sign(verdict)),
    };
    html! {
        <span class={classes!("verdict-badge", word)} role="img" aria-label={word} title={word}><Icon {glyph} /></span>
    }
}

fn sign(verdict: Verdict) -> Glyph {
    match verdict {
        Verdict::Proved => Glyph::Check,
        Verdict::Conditional => Glyph::CheckIf,
        Verdict::Bounded => Glyph::AtMost,
        Verdict::Tested => Glyph::Roughly,
        Verdict::Refuted => Glyph::Close,
        Verdict::NotApplicable => Glyph::Dash,
        _ => Glyph::Question,
    }
}
