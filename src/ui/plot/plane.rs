//! A heatmap or an image on the page.

use std::rc::Rc;

use yew::prelude::*;

use super::frame::{Drawn, use_drawing, use_plot_box, with_legend};
use super::gestures::use_gestures;
use crate::analysis::Mark;
use crate::engine::jobs::ReadCells;
use crate::human::significant;
use crate::model::{Cells, DType, Region};
use crate::ui::hooks::{use_job, use_task};
use crate::view::plot::{BitmapCache, CellNumbers, IndexAxis, Plane, Window};
use crate::view::{Framing, Layer};
use crate::web::pool;

#[derive(PartialEq, Properties)]
pub struct PlaneViewProps {
    pub plane: Plane,
    pub framing: Rc<Framing>,
    pub on_zoom: Callback<Option<Window>>,
    pub caption: &'static str,
    pub has_key: bool,
}

#[component]
pub fn PlaneView(PlaneViewProps { plane, framing, on_zoom, caption, has_key }: &PlaneViewProps) -> Html {
    let plot_box = use_plot_box();
    let viewport = plane.viewport(plot_box.size);
    let pointer = use_gestures(&plot_box.node, &viewport, on_zoom);
    let numbered = plane.subject().cloned().zip(plane.numbered_region(&viewport));
    let numbers =
        use_task(numbered, |(subject, region), _| async move { CellNumbers::read(&pool(), &subject, region).await });
    let bitmaps = use_memo((), |()| BitmapCache::default());
    let drawn = use_memo(
        Plane { numbers: numbers.ready().cloned(), bitmaps: (*bitmaps).clone(), ..plane.clone() },
        Plane::clone,
    );
    let legend = use_drawing(&plot_box, Drawn(drawn), Some(*caption));

    let pointed = pointer.and_then(|point| plane.cell_at(&viewport, point));
    let value =
        use_job(plane.subject().zip(pointed.as_ref()).map(|(subject, cell)| ReadCells(subject.within(cell.into()))));
    let readout = pointer.zip(pointed.map(|cell| describe(plane, framing, &cell, value.ready().map(Rc::as_ref))));
    let label = if plane.is_image { "Image" } else { "Heatmap" };
    with_legend(
        plot_box.bare(label, viewport.rects.first().copied().unwrap_or_default(), None, readout),
        &legend,
        *has_key,
    )
}

/// The cell under the pointer, and what else the pixel there holds.
fn describe(plane: &Plane, framing: &Framing, cell: &Region, read: Option<&(DType, Cells)>) -> Vec<(String, String)> {
    let index = cell.start();
    let values = |(dtype, cells): &(DType, Cells)| {
        let texts: Vec<_> = (0..cell.cell_count() as usize).map(|at| cells.value(dtype, at).to_string()).collect();
        format!("{} {}", texts.join(", "), plane.units).trim_end().to_owned()
    };
    let mut lines = vec![(framing.name_of(&index), read.map_or("…".to_owned(), values))];
    let [x, y] = &plane.axes;
    let name = |axis: &IndexAxis, side: &str| {
        if x.name == y.name { format!("{} ({side})", axis.name) } else { axis.name.clone() }
    };
    let sides = [(y, name(y, "row")), (x, name(x, "column"))].into_iter().zip(&index[index.len() - 2..]);
    let panels = plane.panels.iter().map(|axis| (axis, axis.name.clone())).zip(&index);
    lines.extend(sides.chain(panels).filter_map(|((axis, name), at)| Some((name, axis.label(*at)?))));

    let covers = |layer: &&Rc<Layer>| layer.region().intersection(cell) == *cell;
    let layer = [&plane.detail, &plane.overview].into_iter().flatten().find(covers);
    lines.extend(
        layer.filter(|layer| layer.is_shrunk() && !plane.is_image).and_then(|layer| describe_pixel(layer, &index)),
    );
    lines
}

fn describe_pixel(layer: &Layer, index: &[u64]) -> Option<(String, String)> {
    let picture = layer.scan.picture.as_ref()?.borrow();
    let corner = layer.region().start();
    let place: Vec<u64> = (0..index.len()).map(|axis| (index[axis] - corner[axis]) / picture.factors[axis]).collect();
    let pixel = picture.pixel(&place);
    let range = match layer.request.wanted.classes {
        Some(_) => Some("the colour is that of one".to_owned()),
        None => pixel.mean().map(|_| format!("{} to {}", significant(pixel.min, 4), significant(pixel.max, 4))),
    };
    let marks = Mark::ALL.into_iter().filter(|mark| pixel.has(*mark)).map(|mark| mark.name().to_owned());
    let [wide, tall] = layer.factors();
    Some((format!("{tall} × {wide} cells here"), range.into_iter().chain(marks).collect::<Vec<_>>().join(", ")))
}
