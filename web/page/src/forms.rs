//! Fields that edit a part of a component's state.

use yew::prelude::*;

use crate::browser;

/// A callback that changes the state with what it is given.
pub fn change<S: Clone + 'static, T>(state: &UseStateHandle<S>, apply: impl Fn(&mut S, T) + 'static) -> Callback<T> {
    let state = state.clone();
    Callback::from(move |given| {
        let mut changed = (*state).clone();
        apply(&mut changed, given);
        state.set(changed);
    })
}

/// A listener that changes the state with what its field holds.
pub fn typing<S: Clone + 'static>(
    state: &UseStateHandle<S>,
    apply: impl Fn(&mut S, String) + 'static,
) -> Callback<InputEvent> {
    change(state, move |state, event: InputEvent| apply(state, browser::value_of(&event)))
}
