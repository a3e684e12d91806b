//! Text and scalars, in full.

use yew::prelude::*;

use super::{Fit, Selected, View, ViewProps};
use crate::human;
use crate::model::{Kind, Value};
use crate::ui::controls::button;
use crate::web::clipboard;

/// Laying out more than this at once would freeze the page.
const STEP_BYTES: usize = 100_000;

pub const VIEW: View = View {
    id: "value",
    title: "Value",
    fit: |description| Fit::Best.when(matches!(description.outline.kind, Kind::Value | Kind::Opaque)),
    render: |selected| html! { <ValueView {selected} /> },
};

#[component]
fn ValueView(ViewProps { selected: Selected { description, .. } }: &ViewProps) -> Html {
    let text = use_memo(description.clone(), |description| description.value.as_ref().map(Value::to_string));
    let steps = use_state(|| 1);
    let Some(whole) = &*text else {
        return html! { <p class="note">{ "This is not a kind of file that ndpeek reads." }</p> };
    };
    let edge = |step: usize| whole.floor_char_boundary(step * STEP_BYTES);
    let hidden = (whole.len() - edge(*steps)) as u64;
    let copied = text.clone();
    let more = steps.clone();
    html! {
        <div class="value-view" tabindex="0">
            for step in 0..*steps { <pre class={classes!((whole.len() < 60).then_some("short"))}>{ &whole[edge(step)..edge(step + 1)] }</pre> }
            <div class="actions">
                { button("Copy", "", Callback::from(move |_| clipboard::copy(copied.as_deref().unwrap_or_default()))) }
                if hidden > 0 {
                    { button(&format!("Show more ({} left)", human::bytes(hidden)), "", Callback::from(move |_| more.set(*more + 1))) }
                }
            </div>
        </div>
    }
}
