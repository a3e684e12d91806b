//! How components reach the state.

use yew::prelude::*;

use super::{Action, State};
use crate::engine::Place;
use crate::view::setting::Change;

/// The state as of this render, and the way to change it.
#[derive(Clone, PartialEq)]
pub struct Store(pub UseReducerHandle<State>);

impl std::ops::Deref for Store {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Store {
    pub fn dispatch(&self, action: Action) {
        self.0.dispatch(action);
    }

    pub fn set(&self, changes: impl Into<Vec<Change>>) {
        self.dispatch(Action::Set(changes.into()));
    }

    pub fn select(&self, place: Place) {
        self.dispatch(Action::Select(place, Vec::new()));
    }

    /// A callback that dispatches what `action` makes of its input.
    pub fn on<T: 'static>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let dispatcher = self.0.dispatcher();
        Callback::from(move |input| dispatcher.dispatch(action(input)))
    }

    /// A callback that makes the changes that `changes` makes of its input.
    pub fn setter<T: 'static, C: Into<Vec<Change>>>(&self, changes: impl Fn(T) -> C + 'static) -> Callback<T> {
        self.on(move |input| Action::Set(changes(input).into()))
    }

    /// A callback that selects `place`.
    pub fn selector<T: 'static>(&self, place: Place) -> Callback<T> {
        self.on(move |_| Action::Select(place.clone(), Vec::new()))
    }
}

#[hook]
pub fn use_store() -> Store {
    use_context().expect("the app provides the store to every component")
}
