use liftlab::protocol::{Outcome, Remark};
use yew::prelude::*;

use super::Prose;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub remark: Remark,
}

/// What a pass says, and under it the instructions at fault.
#[component]
pub fn RemarkText(Props { remark }: &Props) -> Html {
    html! {
        <>
            <Prose text={remark.message.clone()} />
            for culprit in &remark.culprits {
                <code class="remark-culprit">{culprit}</code>
            }
        </>
    }
}

pub fn is_warning(remark: &Remark) -> bool {
    matches!(remark.outcome, Outcome::Declined | Outcome::Forced)
}
