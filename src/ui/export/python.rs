//! "Copy as Python".

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::analysis::expr::Expr;
use crate::engine::Place;
use crate::engine::jobs::WritePython;
use crate::ui::array::in_view;
use crate::ui::controls::button;
use crate::web::{clipboard, pool};

const CONFIRMATION_MS: u32 = 1500;

#[derive(PartialEq, Properties)]
pub struct CopyAsPythonProps {
    pub place: Place,
}

#[component]
pub fn CopyAsPython(CopyAsPythonProps { place }: &CopyAsPythonProps) -> Html {
    let outcome = use_state(|| None::<&str>);
    let place = place.clone();
    let tell = outcome.setter();
    let copy = move |_| {
        let job = WritePython(place.through(in_view().map_or(Expr::X, |snapshot| snapshot.framing.value())));
        let tell = tell.clone();
        clipboard::copy_when_read(async move {
            let script = pool().run(&job).await.ok();
            tell.set(Some(if script.is_some() { "Copied" } else { "Could not copy" }));
            Timeout::new(CONFIRMATION_MS, move || tell.set(None)).forget();
            script
        });
    };
    button(outcome.unwrap_or("Copy as Python"), "Copy the lines that compute the value in view", copy.into())
}
