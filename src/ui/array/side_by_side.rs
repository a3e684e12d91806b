//! A, B and A - B, with one slice, one zoom and one scale.

use std::rc::Rc;

use yew::prelude::*;

use super::axes_bar::AxesBar;
use super::labels::use_axes;
use super::{AxisLayout, AxisRole, Framing, Scene, colour_controls, range_controls, use_colouring, use_layers};
use crate::analysis::{ArrayInfo, ColourMap, Colouring, Scale, Statistics};
use crate::engine::jobs::Describe;
use crate::engine::{Place, Subject};
use crate::model::{DType, FloatType};
use crate::ui::controls::{alert, button, switch};
use crate::ui::hooks::use_job;
use crate::ui::keys;
use crate::ui::plot::{Curve, LinePlot};
use crate::ui::state::{Action, use_store};
use crate::ui::views::heatmap_picture;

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
    let layout = AxisLayout::for_shape(&a.shape);
    let of_difference = if matches!(a.dtype, DType::Complex(_)) { DType::Complex(FloatType::F64) } else { DType::F64 };
    // All three are framed as A is, so that their axes agree.
    let framings = [a.dtype.clone(), b.dtype.clone(), of_difference]
        .map(|dtype| Rc::new(Framing::from_link(&ArrayInfo { dtype, ..a.clone() }, layout, &store)));
    let difference = Subject { minus: Some(places[1].clone()), ..places[0].clone().into() };
    let layers = [
        use_layers(&store, &places[0].clone().into(), &framings[0], *is_approved),
        use_layers(&store, &places[1].clone().into(), &framings[1], *is_approved),
        use_layers(&store, &difference, &framings[2], *is_approved),
    ];
    let [of_a, of_b, of_gaps] = [0, 1, 2].map(|side| layers[side].basis(&store, &framings[side]));
    let both = use_memo(of_a.zip(of_b), |both| {
        let (mut merged, b) = both.as_ref().map(|(a, b)| (Statistics::clone(a), b))?;
        merged.merge(b);
        Some(Rc::new(merged))
    });
    let shared = use_colouring(&store, &framings[0], (*both).clone());
    let own = use_memo(of_gaps, |statistics| statistics.as_deref().map(colouring_of_gaps).map(Rc::new));
    let has_one_scale = store.get(&keys::ONE_SCALE) == Some(true);
    let (axes, label_sources) = use_axes(&store, &places[0], &framings[0]);
    let approve = {
        let is_approved = is_approved.setter();
        Callback::from(move |_| is_approved.set(true))
    };
    let scenes = [0, 1, 2].map(|side| Scene {
        store: store.clone(),
        place: places[side % 2].clone(),
        framing: framings[side].clone(),
        layers: layers[side].clone(),
        colouring: if side < 2 || has_one_scale { shared.clone() } else { (*own).clone() },
        axes: axes.clone(),
        approve: approve.clone(),
        is_approved: *is_approved,
    });
    let is_line = layout == AxisLayout::Line;
    let is_zoomed = store.get(&keys::ZOOM).is_some() || store.get(&keys::SPAN).is_some();
    let section = |title: &str, picture: Html| html! { <section aria-label={title.to_owned()}><h2>{ title }</h2>{ picture }</section> };
    let sections = match is_line {
        true => vec![section("A and B", lines(&scenes, 0..2)), section(TITLES[2], lines(&scenes, 2..3))],
        false => (0..3).map(|side| section(TITLES[side], heatmap_picture(&scenes[side], side > 0))).collect(),
    };
    html! {
        <>
            { scenes.iter().find_map(|scene| Some(alert(&scene.place, scene.layers.error()?))) }
            <AxesBar scene={scenes[0].clone()} {label_sources} />
            <div class="toolbar">
                if !is_line { { colour_controls(&scenes[0]) } }
                if !is_line { { range_controls(&scenes[0], shared.as_ref().map(|colouring| colouring.range)) } }
                if !is_line { { switch(&store, "Same scale for A − B", keys::ONE_SCALE) } }
                if is_zoomed { { button("Reset zoom", "", store.setter(|_| [keys::ZOOM.reset(), keys::SPAN.reset()])) } }
                if let Some(bytes) = layers[0].view_cost { { scenes[0].offer("Draw this view", bytes) } }
            </div>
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

fn lines(scenes: &[Scene; 3], sides: std::ops::Range<usize>) -> Html {
    let Scene { store, layers, .. } = &scenes[0];
    let Some(axis) = scenes[0].axis(AxisRole::Columns) else { return Html::default() };
    let curves_of = |side: usize| {
        let own = &scenes[side].layers;
        let rows = scenes[side].axis(AxisRole::Spread);
        let layer = own.detail.ready().or(own.overview.latest.as_ref()).or(own.detail.latest.as_ref()).cloned();
        let panels = rows.map_or_else(|| vec![Vec::new()], |rows| (0..rows.span.count).map(|row| vec![row]).collect());
        panels
            .into_iter()
            .filter_map(move |panel| Some(Curve { name: TITLES[side].to_owned(), layer: layer.clone()?, panel }))
    };
    // A difference is seen against zero.
    let range =
        scenes[2].colouring.as_ref().filter(|_| sides.contains(&2)).map(|own| (own.range.0 * 1.05, own.range.1 * 1.05));
    let curves: Vec<Curve> = sides.flat_map(curves_of).collect();
    let on_zoom = store.setter(|span: Option<(f64, f64)>| [keys::SPAN.to(span)]);
    html! { <LinePlot {curves} {axis} window={layers.window[0]} {on_zoom} scale={Scale::Linear} {range} focus={scenes[0].focus(AxisRole::Columns)} /> }
}
