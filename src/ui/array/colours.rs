//! The colours and the range of a view: what suits the data, unless the link says otherwise.

use std::f64::consts::PI;
use std::rc::Rc;

use yew::prelude::*;

use super::{AxisLayout, Framing, Layers, Scene};
use crate::analysis::{ColourMap, Colouring, ComplexPart, Scale, Shade, Statistics};
use crate::model::DType;
use crate::ui::controls::{choose, select, switch, text_box};
use crate::ui::keys;
use crate::ui::plot::number_text;
use crate::ui::setting::{Choice, Setting};
use crate::ui::state::State;

/// The share of the values that the robust range leaves out at each end.
const ROBUST_TAIL: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RangeChoice {
    /// That of the whole array, less its outliers.
    #[default]
    Auto,
    Full,
    Robust,
    Slice,
    Custom(f64, f64),
}

const PRESETS: [(RangeChoice, &str, &str); 4] = [
    (RangeChoice::Auto, "auto", "Auto range"),
    (RangeChoice::Full, "full", "Min to max"),
    (RangeChoice::Robust, "robust", "Robust, 1% to 99%"),
    (RangeChoice::Slice, "slice", "Fit the slice"),
];

impl Setting for RangeChoice {
    fn from_text(text: &str) -> Option<Self> {
        let custom =
            <(f64, f64)>::from_text(text).filter(|(low, high)| low < high).map(|(low, high)| Self::Custom(low, high));
        custom.or_else(|| PRESETS.iter().find(|(_, word, _)| *word == text).map(|(preset, ..)| *preset))
    }

    fn to_text(&self) -> String {
        match self {
            Self::Custom(low, high) => (*low, *high).to_text(),
            preset => PRESETS.iter().find(|(own, ..)| own == preset).map_or("", |(_, word, _)| word).to_owned(),
        }
    }
}

impl Choice for ColourMap {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Viridis, "viridis", "Viridis"),
        (Self::Magma, "magma", "Magma"),
        (Self::Cividis, "cividis", "Cividis"),
        (Self::Turbo, "turbo", "Turbo"),
        (Self::Grey, "grey", "Grey"),
        (Self::Diverging, "diverging", "Diverging"),
        (Self::Cyclic, "cyclic", "Cyclic"),
        (Self::Categories, "categories", "Categories"),
    ];
}

impl Choice for Scale {
    const OPTIONS: &[(Self, &str, &str)] =
        &[(Self::Linear, "linear", "Linear"), (Self::Log, "log", "Log"), (Self::Symlog, "symlog", "Symmetric log")];
}

impl Choice for Shade {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "Mean or outlier"),
        (Self::Mean, "mean", "Pixel mean"),
        (Self::Min, "min", "Pixel minimum"),
        (Self::Max, "max", "Pixel maximum"),
    ];
}

impl Layers {
    /// What colours and histograms go by: the whole array where it can, so that slices compare.
    pub fn basis(&self, state: &State, framing: &Framing) -> Option<Rc<Statistics>> {
        let fits_slice = framing.is_reduced()
            || framing.layout == AxisLayout::Pooled
            || state.get(&keys::RANGE) == Some(RangeChoice::Slice);
        let whole = self.whole.ready().filter(|_| !fits_slice);
        whole.into_iter().chain(&self.overview.latest).chain(&self.detail.latest).find_map(|layer| layer.statistics())
    }
}

#[hook]
pub fn use_colouring(state: &State, framing: &Framing, basis: Option<Rc<Statistics>>) -> Option<Rc<Colouring>> {
    let is_phase = framing.part == Some(ComplexPart::Phase) && !framing.is_reduced();
    let default =
        if framing.layout == AxisLayout::Image { Some(ColourMap::Grey) } else { is_phase.then_some(ColourMap::Cyclic) };
    let fill = framing.marked_fill(state);
    let choices = (
        state.get(&keys::COLOURS).or(default),
        state.get(&keys::SCALE).unwrap_or_default(),
        state.get(&keys::RANGE).unwrap_or_default(),
    );
    let inputs = (basis, choices, state.get(&keys::SHADE).unwrap_or_default(), fill, framing.layout);
    let colouring = use_memo(inputs, |(basis, (map, scale, range), shade, fill, layout)| {
        let statistics = basis.as_ref()?;
        let dtype = framing.dtype();
        let suited = Colouring::suited(&dtype, statistics, *map, *scale, *fill);
        let values = &statistics.distribution;
        let is_unit =
            |top: f64| statistics.range().is_some_and(|(min, max)| min >= 0.0 && max <= top && max > top / 8.0);
        let chosen = match range {
            RangeChoice::Auto if *layout == AxisLayout::Image && dtype == DType::U8 && is_unit(255.0) => {
                Some((0.0, 255.0))
            }
            RangeChoice::Auto if *layout == AxisLayout::Image && is_unit(1.0) => Some((0.0, 1.0)),
            RangeChoice::Auto if is_phase => Some((-PI, PI)),
            RangeChoice::Auto | RangeChoice::Slice => None,
            RangeChoice::Full => statistics.range().map(|range| suited.centred(range)),
            RangeChoice::Robust => {
                values.quantile(ROBUST_TAIL).zip(values.quantile(1.0 - ROBUST_TAIL)).map(|range| suited.centred(range))
            }
            RangeChoice::Custom(low, high) => Some((*low, *high)),
        };
        let range = chosen.map_or(suited.range, |range| scale.fit(range, values.min_positive()));
        Some(Rc::new(Colouring { range, shade: *shade, ..suited }))
    });
    (*colouring).clone()
}

/// `colouring`, with its automatic range fitted to a heatmap whose pixels are faint averages.
#[hook]
pub fn use_contrast(
    state: &State,
    framing: &Framing,
    layers: &Layers,
    colouring: Option<Rc<Colouring>>,
) -> Option<Rc<Colouring>> {
    let is_automatic =
        framing.layout == AxisLayout::Heatmap && state.get(&keys::RANGE).unwrap_or_default() == RangeChoice::Auto;
    let layer = layers
        .detail
        .latest
        .clone()
        .or(layers.overview.latest.clone())
        .filter(|layer| is_automatic && layer.factors() != [1, 1]);
    let fitted = use_memo((colouring.clone(), layer), |(colouring, layer)| {
        let shows_means = |own: &&Rc<Colouring>| {
            own.scale == Scale::Linear
                && matches!(own.shade, Shade::Auto | Shade::Mean)
                && own.map != ColourMap::Categories
        };
        let colouring = colouring.as_ref().filter(shows_means)?;
        let range = colouring.range_of_means(&layer.as_ref()?.scan.picture.as_ref()?.borrow())?;
        Some(Rc::new(Colouring { range, ..(**colouring).clone() }))
    });
    (*fitted).clone().or(colouring)
}

pub fn colour_controls(Scene { store, colouring, layers, framing, .. }: &Scene) -> Html {
    let is_shrunk = layers.overview.latest.as_ref().is_some_and(|layer| layer.factors() != [1, 1]);
    html! {
        <>
            { choose(store, "Colour map", keys::COLOURS, colouring.as_ref().map(|colouring| colouring.map).unwrap_or_default()) }
            if is_shrunk { { choose(store, "What a pixel of many cells shows", keys::SHADE, store.get(&keys::SHADE).unwrap_or_default()) } }
            if framing.info.profile.chunks.is_some() { { switch(store, "Chunks", keys::CHUNKS) } }
        </>
    }
}

/// `range` is the one in force, if the view has a fixed one.
pub fn range_controls(Scene { store, .. }: &Scene, range: Option<(f64, f64)>) -> Html {
    let choice = store.get(&keys::RANGE).unwrap_or_default();
    let mut options: Vec<_> = PRESETS.iter().map(|(_, word, name)| ((*word).to_owned(), (*name).to_owned())).collect();
    options.extend(matches!(choice, RangeChoice::Custom(..)).then(|| (choice.to_text(), "Custom range".to_owned())));
    let choose_preset = store
        .setter(|word: String| [keys::RANGE.to(RangeChoice::from_text(&word).filter(|own| *own != RangeChoice::Auto))]);
    let end_box = |(low, high): (f64, f64), is_low: bool| {
        let set = store.setter(move |text: String| {
            let typed = f64::from_text(text.trim());
            [keys::RANGE
                .to(typed
                    .map(|end| if is_low { RangeChoice::Custom(end, high) } else { RangeChoice::Custom(low, end) }))]
        });
        let text = number_text(&DType::F64, if is_low { low } else { high }, high / 200.0 - low / 200.0);
        text_box("number", if is_low { "Low end of the range" } else { "High end of the range" }, &text, set)
    };
    html! {
        <>
            { choose(store, "Scale", keys::SCALE, store.get(&keys::SCALE).unwrap_or_default()) }
            { select("Range", &options, &choice.to_text(), choose_preset) }
            { for range.into_iter().flat_map(|range| [end_box(range, true), end_box(range, false)]) }
        </>
    }
}
