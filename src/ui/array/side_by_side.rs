//! A, B and A - B, with one slice, one zoom and one scale.

use std::rc::Rc;

use yew::prelude::*;

use super::controls::controls;
use super::labels::use_axes;
use super::layers::{use_layers, use_snapshot};
use super::{Scene, colour_menu};
use crate::analysis::{ArrayInfo, ColourMap, Colouring, Scale, Statistics};
use crate::engine::jobs::{Derivation, Describe};
use crate::engine::{Operand, Place, Subject};
use crate::model::{DType, FloatType};
use crate::ui::controls::{alert, assign, button, switch};
use crate::ui::hooks::use_job;
use crate::ui::keys;
use crate::ui::plot::LineView;
use crate::ui::state::{Action, use_store};
use crate::ui::views::heatmap_picture;
use crate::view::plot::{Curve, LinePlot};
use crate::view::{AxisLayout, Basis, Framing, Snapshot, ViewKind};

const TITLES: [&str; 3] = ["A", "B", "A − B"];

#[derive(PartialEq, Properties)]
pub struct SideBySideProps {
    /// Of two arrays of one shape.
    pub places: [Place; 2],
}

#[component]
pub fn SideBySide(SideBySideProps { places }: &SideBySideProps) -> Html {
    let store = use_store();
    let described = [use_job(Some(Describe(places[0].clone()))), use_job(Some(Describe(places[1].clone())))];
    let infos = described.each_ref().map(|described| described.ready()?.array.clone());
    use_effect_with(infos[0].as_ref().map(|info| info.shape.clone()), {
        let store = store.clone();
        move |shape| shape.iter().for_each(|shape| store.dispatch(Action::Arrive(Some(shape.clone()))))
    });
    let is_complex = |info: &ArrayInfo| matches!(info.dtype, DType::Complex(_));
    match infos {
        [Some(a), Some(b)] if !a.has_numbers() || is_complex(&a) != is_complex(&b) || a.shape.contains(&0) => {
            Html::default()
        }
        [Some(a), Some(b)] if store.has_arrived() => html! { <Pictures places={places.clone()} infos={[a, b]} /> },
        _ => described.iter().zip(places).filter_map(|(own, place)| Some(alert(place, own.error.as_ref()?))).collect(),
    }
}

#[derive(PartialEq, Properties)]
struct PicturesProps {
    places: [Place; 2],
    infos: [ArrayInfo; 2],
}

#[component]
fn Pictures(PicturesProps { places, infos: [a, b] }: &PicturesProps) -> Html {
    let store = use_store();
    let is_approved = use_state(|| false);
    let settings = store.settings();
    let layout = AxisLayout::for_shape(&a.shape);
    let is_line = layout == AxisLayout::Line;
    let kind = if is_line { ViewKind::Line } else { ViewKind::Heatmap };
    let of_difference = if matches!(a.dtype, DType::Complex(_)) { DType::Complex(FloatType::F64) } else { DType::F64 };
    // All three are framed as A is, so that their axes agree.
    let framings = [a.dtype.clone(), b.dtype.clone(), of_difference].map(|dtype| {
        Rc::new(Framing::new(&ArrayInfo { dtype, ..a.clone() }, &Derivation::default(), layout, settings))
    });
    let difference = Subject { operand: Operand::Minus(places[1].clone()), ..places[0].clone().into() };
    let layers = [
        use_layers(settings, &places[0].clone().into(), &framings[0], *is_approved),
        use_layers(settings, &places[1].clone().into(), &framings[1], *is_approved),
        use_layers(settings, &difference, &framings[2], *is_approved),
    ];
    let [of_a, of_b, of_gaps] =
        [0, 1, 2].map(|side| layers[side].basis(settings, &framings[side]).map(|basis| basis.statistics));
    let both = use_memo(of_a.zip(of_b), |both| {
        let (mut merged, b) = both.as_ref().map(|(a, b)| (Statistics::clone(a), b))?;
        merged.merge(b);
        Some(Basis { statistics: Rc::new(merged), is_narrowed: false })
    });
    let own = use_memo(of_gaps, |statistics| statistics.as_deref().map(colouring_of_gaps).map(Rc::new));
    let axes = use_axes(settings, &places[0], &framings[0]);
    let snapshots = [
        use_snapshot(settings, (&places[0], kind), &framings[0], &layers[0], (*both).clone(), axes.clone()),
        use_snapshot(settings, (&places[1], kind), &framings[1], &layers[1], (*both).clone(), axes.clone()),
        use_snapshot(settings, (&places[0], kind), &framings[2], &layers[2], None, axes),
    ];
    let scenes = [0, 1, 2].map(|side| {
        let has_own_scale = side == 2 && !settings.is_on(&keys::ONE_SCALE);
        let colouring = if has_own_scale { (*own).clone() } else { snapshots[0].colouring.clone() };
        Scene {
            store: store.clone(),
            snapshot: Rc::new(Snapshot { colouring, contrast: None, ..snapshots[side].clone() }),
            layers: layers[side].clone(),
            approve: assign(&is_approved, true),
            is_approved: *is_approved,
        }
    });
    let is_zoomed = store.get(&keys::ZOOM).is_some() || store.get(&keys::SPAN).is_some();
    let section = |title: &str, picture: Html| html! { <section aria-label={title.to_owned()}><h2>{ title }</h2>{ picture }</section> };
    let sections = match is_line {
        true => vec![
            section("A and B", lines(&scenes, "A and B", 0..2)),
            section(TITLES[2], lines(&scenes, TITLES[2], 2..3)),
        ],
        false => {
            (0..3).map(|side| section(TITLES[side], heatmap_picture(&scenes[side], TITLES[side], side > 0))).collect()
        }
    };
    let own_controls = html! {
        <>
            if !is_line { { colour_menu(&scenes[0]) }{ switch(&store, "Same scale for A − B", keys::ONE_SCALE) } }
            if is_zoomed { { button("Reset zoom", "", store.setter(|_| [keys::ZOOM.reset(), keys::SPAN.reset()])) } }
            if let Some(bytes) = layers[0].view_cost { { scenes[0].offer("Draw this view", bytes) } }
        </>
    };
    html! {
        <>
            { scenes.iter().find_map(|scene| Some(alert(&scene.place, scene.layers.error()?))) }
            { controls(&scenes[0], own_controls, false) }
            <div class={classes!("side-by-side", is_line.then_some("stacked"))}>{ for sections }</div>
        </>
    }
}

/// Zero in the middle and the largest gap at an end, however few cells differ.
fn colouring_of_gaps(statistics: &Statistics) -> Colouring {
    let suited = Colouring::suited(&DType::F64, statistics, Some(ColourMap::Diverging), Scale::Linear, None);
    let reach = statistics.range().map(|(min, max)| max.max(-min)).filter(|reach| *reach > 0.0).unwrap_or(1.0);
    Colouring { range: (-reach, reach), ..suited }
}

fn lines(scenes: &[Scene; 3], caption: &'static str, sides: std::ops::Range<usize>) -> Html {
    let Some(first) = scenes[0].line() else { return Html::default() };
    let curves_of = |side: usize| {
        let curves = scenes[side].line().map(|line| line.curves).unwrap_or_default();
        curves.into_iter().map(move |curve| Curve { name: TITLES[side].to_owned(), ..curve })
    };
    // A difference is seen against zero.
    let range =
        scenes[2].colouring.as_ref().filter(|_| sides.contains(&2)).map(|own| (own.range.0 * 1.05, own.range.1 * 1.05));
    let plot = LinePlot { curves: sides.flat_map(curves_of).collect(), scale: Scale::Linear, range, ..first };
    html! { <LineView {plot} {caption} on_zoom={scenes[0].store.setter(|span: Option<(f64, f64)>| [keys::SPAN.to(span)])} /> }
}
