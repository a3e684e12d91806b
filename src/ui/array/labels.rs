//! Names for axes, and labels for their indices from siblings of the same length.

use std::rc::Rc;

use yew::prelude::*;

use super::Framing;
use crate::analysis::{ArrayInfo, Expression};
use crate::engine::Place;
use crate::engine::jobs::{FindLabels, LabelSource, ReadCells};
use crate::model::{Cells, Slice, Span};
use crate::ui::hooks::{use_job, use_task};
use crate::ui::keys;
use crate::ui::plot::{IndexAxis, Labels};
use crate::ui::state::State;
use crate::web::pool;

/// A longer axis has labels only at round steps.
const MAX_LABELS: u64 = 100_000;

/// For one axis: the siblings that could label it, and the one that does.
#[derive(Clone, PartialEq)]
pub struct LabelChoice {
    pub options: Vec<String>,
    pub chosen: Option<String>,
}

#[hook]
pub fn use_axes(state: &State, place: &Place, framing: &Framing) -> (Vec<IndexAxis>, Vec<LabelChoice>) {
    let ArrayInfo { shape, annotations, .. } = &framing.info;
    let name_of = |axis: usize| annotations.axis_name(axis).map(str::to_owned);
    let found = use_job(Some(FindLabels { place: place.clone(), lengths: shape.clone() }));
    let choose = |axis: usize| {
        let sources: Vec<&LabelSource> =
            found.latest.iter().flat_map(|all| all.iter()).filter(|source| source.length == shape[axis]).collect();
        let options: Vec<String> = sources.iter().map(|source| source.key.clone()).collect();
        // The axis's coordinates; or else words, if there is only one list of them and these are numbers.
        let words: Vec<_> =
            sources.iter().filter(|source| source.is_text && framing.info.has_numbers() && shape[axis] > 1).collect();
        let default = || {
            annotations
                .coordinates(axis)
                .map(str::to_owned)
                .or_else(|| (words.len() == 1).then(|| words[0].key.clone()))
        };
        LabelChoice {
            chosen: state.get(&keys::LABELS.numbered(axis)).or_else(default).filter(|key| options.contains(key)),
            options,
        }
    };
    let choices: Vec<LabelChoice> = (0..shape.len()).map(choose).collect();

    let source =
        |(choice, length): (&LabelChoice, &u64)| Some((place.parent()?.child(choice.chosen.as_ref()?), *length));
    let sources: Vec<Option<(Place, u64)>> = choices.iter().zip(shape).map(source).collect();
    let labels = use_task(sources.iter().any(Option::is_some).then_some(sources), |sources, _| async move {
        let mut labels = Vec::new();
        for source in sources {
            labels.push(match source {
                Some((place, length)) => read_labels(place, length).await,
                None => None,
            });
        }
        Ok(labels)
    });
    let axis = |axis: usize| {
        let labels = labels.ready().and_then(|labels| labels.get(axis)?.clone());
        let name = choices[axis].chosen.clone().filter(|_| labels.is_some()).or_else(|| name_of(axis));
        IndexAxis { name: name.unwrap_or_default(), span: framing.spans[axis], labels }
    };
    ((0..shape.len()).map(axis).collect(), choices)
}

/// A sibling that cannot be read leaves the axis with its indices; selecting it shows why.
async fn read_labels(place: Place, length: u64) -> Option<Rc<Labels>> {
    let step = 10_u64.pow((length.saturating_sub(1) / MAX_LABELS).checked_ilog10().map_or(0, |digits| digits + 1));
    let indices = Span { start: 0, count: length.div_ceil(step), step: step as i64, keeps_axis: true };
    let expression = Expression { window: Slice(vec![indices.into()]), ..Expression::default() };
    let (dtype, cells) = pool().run(&ReadCells(place.through(expression))).await.ok()?;
    let count =
        if let Cells::Objects(values) = &cells { values.len() } else { cells.bytes().len() / dtype.size().max(1) };
    (count as u64 == indices.count).then(|| Rc::new(Labels { indices, dtype, cells }))
}
