//! Names for axes, and labels for their indices.

use std::rc::Rc;

use super::plot::{IndexAxis, Labels};
use super::setting::Settings;
use super::{Framing, keys};
use crate::analysis::expr::AxisSource;
use crate::client::Pool;
use crate::engine::jobs::{FindLabels, LabelSource, ReadCells};
use crate::engine::{Place, Subject};
use crate::model::{Cells, Slice, Span};

/// A longer axis has labels only at round steps. The largest vocabularies fit.
const MAX_LABELS: u64 = 300_000;

/// For one axis: what could label it, and what does.
#[derive(Clone, Default, PartialEq)]
pub struct LabelChoice {
    pub options: Vec<LabelSource>,
    pub chosen: Option<LabelSource>,
    /// What the array's axis takes of each of them.
    span: Option<Span>,
}

fn sources(place: &Place, framing: &Framing) -> Vec<Option<AxisSource>> {
    let own = |(axis, length): (usize, &u64)| AxisSource::whole(&place.path, Some(axis), *length);
    match &framing.derivation.axes[..] {
        [] => framing.info.shape.iter().enumerate().map(own).map(Some).collect(),
        axes => axes.to_vec(),
    }
}

pub fn search(place: &Place, framing: &Framing) -> FindLabels {
    FindLabels { document: place.document.clone(), axes: sources(place, framing) }
}

/// `found` is what [`search`] gave, if it has.
pub fn choose(settings: &Settings, place: &Place, framing: &Framing, found: &[Vec<LabelSource>]) -> Vec<LabelChoice> {
    let choice = |(axis, source): (usize, Option<AxisSource>)| {
        let (Some(options), Some(source)) = (found.get(axis), source) else { return LabelChoice::default() };
        let words: Vec<_> = options.iter().filter(|option| option.is_text && option.is_plausible).collect();
        let guessed = words.first().filter(|_| words.len() == 1 && framing.info.has_numbers()).copied();
        let chosen = match settings.get(&keys::LABELS.numbered(axis)) {
            Some(key) => options.iter().find(|option| option.key == key),
            None => options.iter().find(|option| option.is_stated).or(guessed),
        };
        LabelChoice { chosen: chosen.cloned(), options: options.clone(), span: Some(source.span) }
    };
    sources(place, framing).into_iter().enumerate().map(choice).collect()
}

impl LabelChoice {
    /// The cells of `source` for these positions of the array's axis.
    pub fn subject(&self, source: &LabelSource, positions: Span) -> Subject {
        let span = self.span.map_or(positions, |own| own.sliced(positions));
        source.subject.within(Slice(vec![span.into()]))
    }

    /// What cannot be read leaves the axis with its indices; selecting it shows why.
    pub async fn read(&self, pool: &Pool) -> Option<Rc<Labels>> {
        let length = self.span?.count;
        let step = 10_u64.pow((length.saturating_sub(1) / MAX_LABELS).checked_ilog10().map_or(0, |digits| digits + 1));
        let indices = Span { start: 0, count: length.div_ceil(step), step: step as i64, keeps_axis: true };
        let (dtype, cells) = pool.run(&ReadCells(self.subject(self.chosen.as_ref()?, indices))).await.ok()?;
        let count =
            if let Cells::Objects(values) = &cells { values.len() } else { cells.bytes().len() / dtype.size().max(1) };
        (count as u64 == indices.count).then(|| Rc::new(Labels::new(indices, dtype, cells)))
    }
}

/// One for each axis of the array.
pub fn index_axes(framing: &Framing, choices: &[LabelChoice], labels: &[Option<Rc<Labels>>]) -> Vec<IndexAxis> {
    let axis = |(axis, choice): (usize, &LabelChoice)| {
        let labels = labels.get(axis).cloned().flatten();
        let of_labels = choice.chosen.as_ref().filter(|_| labels.is_some()).map(LabelSource::axis_name);
        let name = of_labels.or(framing.info.annotations.axis_name(axis)).unwrap_or_default();
        IndexAxis { name: name.to_owned(), span: framing.spans[axis], labels }
    };
    choices.iter().enumerate().map(axis).collect()
}
