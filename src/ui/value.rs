//! The views of the selection, or of the value of the link's expression in it.

use yew::prelude::*;

use super::array::ExpressionBox;
use super::controls::{assign, button};
use super::hooks::use_job;
use super::keys;
use super::state::use_store;
use super::views::{Selected, ViewProps, Views};
use crate::engine::jobs::DescribeValue;

#[component]
pub fn ValueViews(ViewProps { selected }: &ViewProps) -> Html {
    let store = use_store();
    let place = selected.place.clone();
    let text = store.get(&keys::EXPR);
    let described = use_job(text.clone().map(|text| DescribeValue { place: place.clone(), text }));
    // Never in the link, or a link could start a long computation.
    let approved = use_state(|| None);
    let Some(text) = text else { return html! { <Views selected={selected.clone()} /> } };
    let alone = |error, rest: Html| {
        html! {
            <div class="view">
                <div class="toolbar axes"><ExpressionBox place={place.clone()} text={text.clone()} {error} takes_any=true /></div>
                <div class="gate">{ rest }</div>
            </div>
        }
    };
    match described.ready() {
        Some(value) if value.derivation.cost.is_high() && approved.as_ref() != Some(&text) => {
            let cost = format!("Compute ({})", value.derivation.cost);
            alone(None, button(&cost, "", assign(&approved, Some(text.clone()))))
        }
        Some(value) => html! { <Views selected={Selected { place, description: value.clone() }} /> },
        None => alone(described.error.clone(), Html::default()),
    }
}
