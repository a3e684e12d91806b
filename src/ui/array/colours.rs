//! The menu of a view's colours, scale and range.

use yew::prelude::*;

use super::Scene;
use crate::Error;
use crate::analysis::Scale;
use crate::model::DType;
use crate::ui::controls::{checked_box, choose, select, switch, typed_number};
use crate::ui::deferred::deferred;
use crate::ui::keys;
use crate::ui::menu::{Menu, labelled};
use crate::ui::state::{Store, use_store};
use crate::view::plot::number_text;
use crate::view::setting::Setting;
use crate::view::{AxisLayout, AxisRole, PRESETS, RangeChoice};

pub fn colour_menu(scene: &Scene) -> Html {
    let name =
        if matches!(scene.framing.layout, AxisLayout::Heatmap | AxisLayout::Image) { "Colours" } else { "Scale" };
    let scene = scene.clone();
    let panel = move |_| deferred!(menus, Scene, panel, scene.clone());
    html! { <Menu text={html! { name }} label={name} {panel} /> }
}

pub fn range_setter(store: &Store) -> Callback<Option<(f64, f64)>> {
    store.setter(|range: Option<(f64, f64)>| [keys::RANGE.to(range.map(|(low, high)| RangeChoice::Custom(low, high)))])
}

fn panel(scene: Scene) -> Html {
    let store = &scene.store;
    let framing = &scene.framing;
    let is_plane = matches!(framing.layout, AxisLayout::Heatmap | AxisLayout::Image);
    let has_map = is_plane && framing.axis(AxisRole::Channels).is_none();
    let map = scene.colouring.as_ref().map(|colouring| colouring.map).unwrap_or_default();
    let is_shrunk = scene.overview.as_ref().is_some_and(|layer| layer.is_shrunk());

    let choice = store.get(&keys::RANGE).unwrap_or_default();
    let has_tiles = is_plane && framing.axis(AxisRole::Spread).is_some();
    let offered = PRESETS.iter().filter(|(preset, ..)| *preset != RangeChoice::Tile || has_tiles);
    let mut options: Vec<_> = offered.map(|(_, word, name)| ((*word).to_owned(), (*name).to_owned())).collect();
    options.extend(matches!(choice, RangeChoice::Custom(..)).then(|| (choice.to_text(), "Custom range".to_owned())));
    let choose_preset = store
        .setter(|word: String| [keys::RANGE.to(RangeChoice::from_text(&word).filter(|own| *own != RangeChoice::Auto))]);
    let range = match choice {
        RangeChoice::Custom(low, high) => Some((low, high)),
        _ => scene.shown_colouring().map(|colouring| colouring.range),
    };
    let is_typed = matches!(choice, RangeChoice::Custom(..));
    html! {
        <>
            if has_map { { labelled("Map", choose(store, "Colour map", keys::COLOURS, map)) } }
            { labelled("Scale", choose(store, "Kind of scale", keys::SCALE, scene.line_scale())) }
            { labelled("Range", select("Range", &options, &choice.to_text(), choose_preset)) }
            if let Some(range) = range { <RangeBoxes {range} {is_typed} /> }
            if has_map && is_shrunk {
                { labelled("Pixel", choose(store, "What a pixel of many cells shows", keys::SHADE, store.get(&keys::SHADE).unwrap_or_default())) }
            }
            if has_map && framing.info.profile.chunks.is_some() { { labelled("Grid", switch(store, "Chunks", keys::CHUNKS)) } }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct RangeBoxesProps {
    range: (f64, f64),
    /// Then it is shown with every digit.
    is_typed: bool,
}

/// An end that passes the other waits in its box for that to be typed too.
#[component]
fn RangeBoxes(&RangeBoxesProps { range: (low, high), is_typed }: &RangeBoxesProps) -> Html {
    let store = use_store();
    let waiting = use_memo((low, high), |_| std::cell::Cell::new([None::<f64>; 2]));
    let end_box = |side: usize, label: &str| {
        let store = store.clone();
        let waiting = waiting.clone();
        let on_enter = move |text: String| {
            let mut typed = waiting.get();
            typed[side] = Some(typed_number(&text)?);
            waiting.set(typed);
            let [low, high] = [typed[0].unwrap_or(low), typed[1].unwrap_or(high)];
            if low >= high {
                return Err(Error::Request("the low end must be under the high end; now type the other".to_owned()));
            }
            if low <= 0.0 && store.get(&keys::SCALE) == Some(Scale::Log) {
                return Err(Error::Request("a log scale begins above zero".to_owned()));
            }
            store.set([keys::RANGE.to(RangeChoice::Custom(low, high))]);
            Ok(())
        };
        let end = [low, high][side];
        let text = if is_typed { end.to_text() } else { number_text(&DType::F64, end, high / 200.0 - low / 200.0) };
        checked_box("number", label, &text, on_enter.into())
    };
    html! { <>{ labelled("Low", end_box(0, "Low end of the range")) }{ labelled("High", end_box(1, "High end of the range")) }</> }
}
