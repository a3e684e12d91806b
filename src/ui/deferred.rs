//! Markup whose code is in a part of the page that loads on first use.

use futures::{FutureExt, TryFutureExt};
use yew::prelude::*;

use super::controls::{assign, button};
use super::hooks::use_task;
use crate::part::Loading;

/// `deferred!(part, Type, render, argument)` draws `render(argument)` once the part is there.
macro_rules! deferred {
    ($part:ident, $type:ty, $render:expr, $argument:expr) => {{
        let load = || $crate::part::part!("page", $part, fn($type) -> yew::Html, $render);
        $crate::ui::deferred::markup(stringify!($part), load, $argument)
    }};
}
pub(super) use deferred;

type Render<T> = fn(T) -> Html;

pub fn markup<T: Clone + 'static>(part: &'static str, load: fn() -> Loading<Render<T>>, argument: T) -> Html {
    let draw = move |()| {
        let argument = argument.clone();
        load().map_ok(|render| render(argument)).boxed_local()
    };
    html! { <Deferred {part} {draw} /> }
}

#[derive(PartialEq, Properties)]
struct DeferredProps {
    part: &'static str,
    draw: Callback<(), Loading<Html>>,
}

#[component]
fn Deferred(DeferredProps { part, draw }: &DeferredProps) -> Html {
    let attempt = use_state(|| 0_u32);
    // A part that is there is drawn in this very render, so that nothing flickers.
    let drawn = draw.emit(()).now_or_never().and_then(Result::ok);
    let loaded = use_task(drawn.is_none().then_some((*part, *attempt)), |_, _| draw.emit(()).map_ok(drop));
    drawn.unwrap_or_else(|| {
        html! {
            if let Some(error) = loaded.error {
                <div class="alert" role="alert">
                    { format!("{error} ") }{ button("Retry", "Download it again", assign(&attempt, *attempt + 1)) }
                </div>
            }
        }
    })
}
