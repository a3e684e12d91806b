//! The labels of an array's axes, and the box for going to one.

use futures::future::join_all;
use yew::prelude::*;

use crate::engine::Place;
use crate::ui::controls::checked_box;
use crate::ui::hooks::{use_job, use_task};
use crate::view::Framing;
use crate::view::labels::{self, LabelChoice};
use crate::view::plot::IndexAxis;
use crate::view::setting::Settings;
use crate::web::pool;
use crate::{Error, Result};

/// Each has one item for each axis of the array.
#[derive(Clone)]
pub struct Axes {
    pub axes: Vec<IndexAxis>,
    pub label_choices: Vec<LabelChoice>,
}

#[hook]
pub fn use_axes(settings: &Settings, place: &Place, framing: &Framing) -> Axes {
    let found = use_job(Some(labels::search(place, framing)));
    let label_choices = labels::choose(settings, place, framing, found.ready().map_or(&[], |found| found));
    let wanted = label_choices.iter().any(|choice| choice.chosen.is_some()).then(|| label_choices.clone());
    let read = use_task(wanted, |choices, _| async move {
        let pool = pool();
        Ok(join_all(choices.iter().map(|choice| choice.read(&pool))).await)
    });
    Axes { axes: labels::index_axes(framing, &label_choices, read.ready().map_or(&[], |read| read)), label_choices }
}

/// The index that `text` names along an axis of this `length`: by its label, or else as a number.
fn find_label(axis: &IndexAxis, length: u64, text: &str) -> Result<u64> {
    let index = || text.trim().parse().ok().filter(|index| *index < length);
    let found = axis.labels.as_ref().and_then(|labels| labels.find(text)).or_else(index);
    found.ok_or_else(|| Error::Request(format!("no label is \"{text}\", and indices end at {}", length - 1)))
}

pub fn label_box(label: &str, text: &str, axis: IndexAxis, length: u64, go: Callback<u64>) -> Html {
    let on_enter = move |text: String| {
        if text.is_empty() { Ok(()) } else { find_label(&axis, length, &text).map(|at| go.emit(at)) }
    };
    checked_box("label", label, text, on_enter.into())
}
