//! A batch's shape apart from a field's own, its unused slots, and the mark on fill values.

use yew::prelude::*;

use crate::analysis::Slots;
use crate::engine::jobs::{CountUnusedSlots, Description};
use crate::human;
use crate::model::Role;
use crate::ui::controls::{alert, assign, button, switch};
use crate::ui::hooks::use_job;
use crate::ui::keys;
use crate::ui::state::use_store;
use crate::ui::views::{Selected, ViewProps};

pub fn suits(description: &Description) -> bool {
    let annotations = description.array.as_ref().map(|array| &array.annotations);
    annotations.is_some_and(|annotations| annotations.batch_axes > 0 || annotations.fill.is_some())
        || description.role == Some(Role::Batch)
}

#[component]
pub fn BatchRemark(ViewProps { selected: Selected { place, description } }: &ViewProps) -> Html {
    let store = use_store();
    let at_any_cost = use_state(|| false);
    let counted = use_job(Some(CountUnusedSlots { place: place.clone(), at_any_cost: *at_any_cost }));
    let array = description.array.as_ref();
    let shapes = array.filter(|array| array.annotations.batch_axes > 0).map(|array| {
        let (batch, own) = array.shape.split_at(array.annotations.batch_axes.min(array.shape.len()));
        html! { <span>{ format!("Batch {}, each {}", human::shape(batch), human::shape(own)) }</span> }
    });
    let slots = counted.ready().and_then(|slots| slots.as_ref().clone()).map(|Slots { total, unused, fields, bytes }| {
        let Some(unused) = unused else {
            let text = format!("Count unused slots (downloads {})", human::bytes(bytes));
            return button(&text, "", assign(&at_any_cost, true));
        };
        let title = format!("Slots that hold nothing but the fill value, in {}", human::counted(fields, "field"));
        html! { <span {title}>{ format!("{} of {} unused", human::count(unused), human::counted(total, "slot")) }</span> }
    });
    let mark = array
        .filter(|array| !array.shape.is_empty())
        .and_then(|array| array.annotations.fill.as_ref())
        .map(|fill| switch(&store, &format!("Mark fill value {fill}"), keys::FILL));
    html! {
        <>
            <div class="actions batch">{ for [shapes, slots, mark].map(Option::unwrap_or_default) }</div>
            // An array's own view reports what cannot be read.
            if let Some(error) = counted.error.filter(|_| array.is_none()) { { alert(place, &error) } }
        </>
    }
}
