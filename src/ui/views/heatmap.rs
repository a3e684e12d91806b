//! Two axes as a picture: a heatmap in a colour map, or an image in its own colours.

use yew::prelude::*;

use super::{Fit, View, long_axes};
use crate::engine::jobs::Description;
use crate::model::DType;
use crate::ui::array::{AxisLayout, AxisRole, Scene, array_view, colour_controls, range_controls};
use crate::ui::controls::button;
use crate::ui::keys;
use crate::ui::plot::{Paint, Plane, Window, colour_bar};

/// A smaller array with three columns is more likely a list of points than a picture.
const SMALLEST_IMAGE_SIDE: u64 = 8;

pub const HEATMAP: View = View {
    id: "heatmap",
    title: "Heatmap",
    fit: |description| match (long_axes(description), rank(description)) {
        (Some(long), 2..) if long.len() >= 2 => Fit::Good,
        (Some(_), 2..) => Fit::Possible,
        _ => Fit::None,
    },
    render: |selected| array_view(selected, AxisLayout::Heatmap, body),
};

pub const IMAGE: View = View {
    id: "image",
    title: "Image",
    fit: |description| {
        let Some(array) =
            description.array.as_ref().filter(|_| long_axes(description).is_some_and(|long| long.len() >= 2))
        else {
            return Fit::None;
        };
        let is_large = |height: &u64, width: &u64| *height.min(width) >= SMALLEST_IMAGE_SIDE;
        match &array.shape[..] {
            _ if !matches!(array.dtype, DType::Bool | DType::Int(_) | DType::Float(_)) => Fit::None,
            [.., height, width, 3] if is_large(height, width) => Fit::Best,
            [.., height, width, 4] | [.., 3 | 4, height, width] | [_, .., height, width]
                if is_large(height, width) && array.dtype == DType::U8 =>
            {
                Fit::Best
            }
            _ => Fit::Possible,
        }
    },
    render: |selected| array_view(selected, AxisLayout::Image, body),
};

fn rank(description: &Description) -> usize {
    description.array.as_ref().map_or(0, |array| array.shape.len())
}

fn body(scene: &Scene) -> Html {
    let Scene { store, framing, layers, colouring, .. } = scene;
    let has_channels = framing.axis(AxisRole::Channels).is_some();
    html! {
        <>
            <div class="toolbar">
                if !has_channels { { colour_controls(scene) } }
                { range_controls(scene, colouring.as_ref().map(|colouring| colouring.range)) }
                if store.get(&keys::ZOOM).is_some() { { button("Reset zoom", "", store.setter(|_| [keys::ZOOM.reset()])) } }
                if let Some(bytes) = layers.view_cost {
                    { scene.offer("Draw this view", bytes) }
                } else if scene.gate("").is_some() && store.get(&keys::ZOOM).is_none() {
                    <span class="aside">{ "This is one corner. Drag or zoom for more." }</span>
                }
            </div>
            { picture(scene, true) }
        </>
    }
}

pub fn picture(scene: &Scene, has_key: bool) -> Html {
    let Scene { store, framing, layers, colouring, .. } = scene;
    let (Some(x), Some(y)) = (scene.axis(AxisRole::Columns), scene.axis(AxisRole::Rows)) else {
        return Html::default();
    };
    let overview = layers.overview.latest.clone();
    let detail = layers.detail.latest.clone();
    let has_channels = framing.axis(AxisRole::Channels).is_some();
    let paint = colouring
        .clone()
        .map(|colouring| if has_channels { Paint::Channels(colouring.range) } else { Paint::Colours(colouring) });
    let seen = overview.as_ref().or(detail.as_ref()).map(|layer| layer.scan.overall);
    let bar = colouring
        .as_ref()
        .zip(seen)
        .filter(|_| !has_channels)
        .map(|(colouring, seen)| colour_bar(colouring, &framing.dtype(), &seen));

    let focus = scene
        .focus(AxisRole::Columns)
        .zip(scene.focus(AxisRole::Rows))
        .map(|(x, y)| (scene.focus(AxisRole::Spread).unwrap_or(0), [x, y]));
    let everything = [x.span.count, y.span.count].map(|count| (0.0, count as f64));
    // With no overview the default is a corner, so showing everything has to be said.
    let has_overview = scene.gate("").is_none();
    let on_zoom = store.setter(move |window: Option<Window>| {
        [keys::ZOOM.to(window.or((!has_overview).then_some(everything)).map(|[x, y]| vec![y, x]))]
    });
    let own = framing.clone();
    html! {
        <div class="picture">
            <Plane
                {overview} {detail} {paint} axes={[x, y]} panels={scene.axis(AxisRole::Spread)} window={layers.window} {on_zoom}
                is_image={framing.layout == AxisLayout::Image} {focus} chunks={chunks(scene)}
                name_cell={Callback::from(move |cell: Vec<u64>| own.name_of(&cell))}
            />
            if has_key && !has_channels { <div class="key">{ bar }</div> }
        </div>
    }
}

fn chunks(Scene { store, framing, .. }: &Scene) -> Option<[(u64, u64); 2]> {
    let grid = framing.info.profile.chunks.as_ref().filter(|_| store.get(&keys::CHUNKS) == Some(true))?;
    let along = |role: AxisRole| {
        let axis = framing.axis(role).filter(|axis| framing.spans[*axis].step == 1)?;
        let stored = framing.info.order.iter().position(|own| *own == axis)?;
        Some((grid.0[stored].length, grid.0[stored].offset + framing.spans[axis].start))
    };
    Some([along(AxisRole::Columns)?, along(AxisRole::Rows)?])
}
