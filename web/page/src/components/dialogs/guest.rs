use yew::prelude::*;

use crate::components::banners::GuestForm;
use crate::components::dialog_frame::Dialog;
use crate::components::widgets::{Busy, NoticeView};
use crate::state::Notice;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub guests: Vec<String>,
    pub notice: Option<Notice>,
    pub doing: Option<&'static str>,
}

#[component]
pub fn GuestDialog(props: &Props) -> Html {
    html! {
        <Dialog title="Which machine is this for?" class="narrow">
            <div class="dialog-body">
                <p>{"These bytes do not decode as a whole function of any guest. If they are machine code, say whose."}</p>
                <GuestForm guests={props.guests.clone()} loading={None} />
                <NoticeView notice={props.notice.clone()} />
                <Busy doing={props.doing} />
            </div>
        </Dialog>
    }
}
