//! A heatmap or an image, or a sheet of them, from the whole array down to single cells.

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use super::axes::{AxisTicks, IndexAxis, draw_rulers};
use super::bitmap::{Bitmap, Paint};
use super::gestures::{Viewport, Window, extent, use_gestures};
use super::layer::Layer;
use super::panels::{TITLE_HEIGHT, arrange};
use super::readout::{plot_box, readout};
use super::surface::{CHARACTER_WIDTH, Rect, Surface, pixel_ratio};
use crate::analysis::{Colouring, Mark, Pixel};
use crate::engine::jobs::ReadCells;
use crate::human::significant;
use crate::model::{Cells, DType, Region, Value};
use crate::ui::hooks::{use_job, use_size, use_task};
use crate::ui::theme::Theme;
use crate::web::pool;

/// In pixels, along x and y.
const NUMBERED_CELL: [f64; 2] = [30.0, 14.0];
const LARGEST_ZOOMED_CELL: f64 = 110.0;
const SMALLEST_DRAWN_CHUNK: f64 = 12.0;

#[derive(Clone, PartialEq, Properties)]
pub struct PlaneProps {
    /// Each has the axes (panels, channels, y, x), less those that are not in use.
    pub overview: Option<Rc<Layer>>,
    /// Drawn over the overview.
    pub detail: Option<Rc<Layer>>,
    pub paint: Option<Paint>,
    pub axes: [IndexAxis; 2],
    #[prop_or_default]
    pub panels: Option<IndexAxis>,
    pub window: Window,
    pub on_zoom: Callback<Option<Window>>,
    #[prop_or_default]
    pub is_image: bool,
    /// A panel, and a cell in it, to outline.
    #[prop_or_default]
    pub focus: Option<(u64, [u64; 2])>,
    /// The size of a chunk, and how far into one the plane starts, along x and y.
    #[prop_or_default]
    pub chunks: Option<[(u64, u64); 2]>,
    /// How to name the cell at a place along all of the layers' axes.
    pub name_cell: Callback<Vec<u64>, String>,
}

impl PlaneProps {
    fn panel_count(&self) -> u64 {
        self.panels.as_ref().map_or(1, |panels| panels.span.count)
    }

    fn panel(&self, number: u64) -> Vec<u64> {
        self.panels.iter().map(|_| number).collect()
    }

    fn any_layer(&self) -> Option<&Rc<Layer>> {
        self.detail.as_ref().or(self.overview.as_ref())
    }

    /// These panels and cells, with every channel.
    fn region(&self, panels: Range<u64>, [x, y]: [Range<u64>; 2]) -> Option<Region> {
        let mut region = self.any_layer()?.region();
        region.0.truncate(region.0.len() - 2);
        region.0.iter_mut().take(usize::from(self.panels.is_some())).for_each(|own| *own = panels.clone());
        region.0.extend([y, x]);
        Some(region)
    }

    fn lay_out(&self, size: [f64; 2]) -> (Viewport, Option<[AxisTicks; 2]>) {
        let cells = [0, 1].map(|side| self.axes[side].span.count as f64);
        let bounds = cells.map(|count| (0.0, count));
        let rulers = |window: Window, size: [f64; 2]| {
            [0, 1].map(|side| AxisTicks::of_indices(&self.axes[side], window[side], size[side], side == 0))
        };
        // By the whole array's rulers and its last index, so that the plot stays put while zooming.
        let whole = rulers(bounds, [size[1].min(size[0]) * 0.7, size[1] * 0.8]);
        let left = whole[1].depth(false) + CHARACTER_WIDTH + 4.0;
        let margins =
            if self.panel_count() > 1 { [8.0, 4.0, 8.0, 8.0] } else { [left, 10.0, 14.0, whole[0].depth(true) + 2.0] };
        let rects = arrange(Rect::inside(size, margins), self.panel_count(), cells, self.is_image);
        let plot = rects.first().map_or([1.0; 2], |rect| rect.size);
        let minimum = plot.map(|side| (side / LARGEST_ZOOMED_CELL).max(1.0));
        let viewport = Viewport { rects, window: self.window, bounds, minimum, squares_up: true, rises_upwards: false };
        (viewport, (self.panel_count() == 1).then(|| rulers(self.window, plot)))
    }
}

#[component]
pub fn Plane(props: &PlaneProps) -> Html {
    let node = use_node_ref();
    let canvas = use_node_ref();
    let theme = use_context::<Theme>();
    let size = use_size(&node);
    let (viewport, rulers) = props.lay_out(size);
    let pointer = use_gestures(&node, &viewport, &props.on_zoom);
    let plot = viewport.rects.first().copied().unwrap_or_default();
    let cell_size = [0, 1].map(|side| plot.size[side] / extent(props.window[side]));
    let overview = use_bitmaps(props, props.overview.clone().filter(|_| size[0] > 0.0), cell_size);
    let detail = use_bitmaps(props, props.detail.clone().filter(|_| size[0] > 0.0), cell_size);

    let is_numbered =
        (0..2).all(|side| cell_size[side] >= NUMBERED_CELL[side]) && matches!(props.paint, Some(Paint::Colours(_)));
    let in_view = props.window.map(|(start, end)| start as u64..end.ceil() as u64);
    let numbered = props.region(0..props.panel_count(), in_view).zip(props.any_layer()).filter(|_| is_numbered);
    let numbers = use_task(
        numbered.map(|(region, layer)| (layer.request.within(&region), region)),
        |(subject, region), _| async move {
            let (dtype, cells) = pool().run(&ReadCells(subject)).await?;
            Ok(CellNumbers { region, dtype, cells })
        },
    );

    use_effect_with((props.clone(), size, theme, numbers.ready().cloned()), {
        let canvas = canvas.clone();
        let viewport = viewport.clone();
        move |(props, size, _, numbers)| {
            let Some(surface) = Surface::of(&canvas, *size).filter(|_| props.any_layer().is_some()) else { return };
            for (number, rect) in viewport.rects.iter().copied().enumerate() {
                let bitmaps = || [&overview, &detail].into_iter().filter_map(|bitmaps| bitmaps.get(number));
                bitmaps().for_each(|bitmap| bitmap.draw(&surface, &viewport, rect));
                surface.clipped(rect, &mut || draw_over(&surface, props, &viewport, number, numbers.as_deref()));
                match &rulers {
                    Some(rulers) => draw_rulers(&surface, rect, rulers, false),
                    None => draw_title(&surface, props, rect, number),
                }
                bitmaps().next_back().inspect(|bitmap| bitmap.draw_rings(&surface, &viewport, rect));
            }
        }
    });

    let pointed = pointer.and_then(|point| viewport.locate(point));
    let pointed = pointed.and_then(|(panel, place)| {
        props.region(panel as u64..panel as u64 + 1, place.map(|at| at as u64..at as u64 + 1))
    });
    let value =
        use_job(pointed.as_ref().zip(props.any_layer()).map(|(region, layer)| ReadCells(layer.request.within(region))));
    let overlay = pointer
        .zip(pointed)
        .map(|(point, region)| readout(point, size, &describe(props, &region, value.ready().map(Rc::as_ref))));
    plot_box(&node, &canvas, if props.is_image { "Image" } else { "Heatmap" }, Some(plot.to_attribute()), overlay)
}

/// One for each panel. They are made again only when a zoom changes how many pixels must be merged.
#[hook]
fn use_bitmaps(props: &PlaneProps, layer: Option<Rc<Layer>>, cell_size: [f64; 2]) -> Rc<Vec<Bitmap>> {
    let merged = |layer: &Layer| {
        [0, 1].map(|side| {
            (0.999 / (layer.factors()[side] as f64 * cell_size[side] * pixel_ratio())).ceil().max(1.0) as u64
        })
    };
    use_memo(layer.map(|layer| (merged(&layer), layer)).zip(props.paint.clone()), |inputs| {
        let Some(((merged, layer), paint)) = inputs else { return Vec::new() };
        (0..props.panel_count()).filter_map(|number| Bitmap::new(layer, &props.panel(number), paint, *merged)).collect()
    })
}

#[derive(PartialEq)]
struct CellNumbers {
    region: Region,
    dtype: DType,
    cells: Cells,
}

fn draw_title(surface: &Surface, props: &PlaneProps, rect: Rect, number: usize) {
    let title = props.panels.as_ref().map(|panels| panels.text(number as u64)).unwrap_or_default();
    let title = Value::Text(title).abbreviated((rect.size[0] / CHARACTER_WIDTH) as usize).to_string();
    surface.text(&title, [rect.corner[0], rect.corner[1] - TITLE_HEIGHT / 2.0 + 1.0], "left", &surface.muted);
    surface.outline(rect, &surface.faint, 1.0);
}

/// The chunk grid, the cells' numbers and the outline of the cell in focus.
fn draw_over(surface: &Surface, props: &PlaneProps, viewport: &Viewport, panel: usize, numbers: Option<&CellNumbers>) {
    let rect = viewport.rects[panel];
    let cell_size = [0, 1].map(|side| rect.size[side] / extent(viewport.window[side]));
    for (side, (length, offset)) in props.chunks.into_iter().flatten().enumerate() {
        let ((start, end), length, offset) = (viewport.window[side], length as f64, offset as f64);
        let edges = (1..).map(|count| (((start + offset) / length).floor() + f64::from(count)) * length - offset);
        for edge in edges.take_while(|edge| *edge < end && length * cell_size[side] >= SMALLEST_DRAWN_CHUNK) {
            let mut line = rect;
            (line.corner[side], line.size[side]) = (viewport.project(rect, [edge; 2])[side].floor(), 1.0);
            surface.context.set_global_alpha(0.3);
            surface.fill(line, &surface.ink);
            surface.context.set_global_alpha(1.0);
        }
    }
    if let (Some(numbers), Some(Paint::Colours(colouring))) = (numbers, &props.paint) {
        draw_numbers(
            surface,
            viewport,
            panel,
            numbers,
            colouring,
            props.any_layer().and_then(|layer| layer.request.wanted.fill),
        );
    }
    if let Some((_, cell)) = props.focus.filter(|(own, _)| *own == panel as u64) {
        let size = cell_size.map(|side| side.max(6.0));
        let centre = viewport.project(rect, cell.map(|at| at as f64 + 0.5));
        surface.outline(Rect { corner: [0, 1].map(|side| centre[side] - size[side] / 2.0), size }, &surface.ink, 2.5);
    }
}

fn draw_numbers(
    surface: &Surface,
    viewport: &Viewport,
    panel: usize,
    numbers: &CellNumbers,
    colouring: &Colouring,
    fill: Option<f64>,
) {
    let (rect, painter, CellNumbers { region, dtype, cells }) = (viewport.rects[panel], colouring.painter(), numbers);
    let room = ((rect.size[0] / extent(viewport.window[0]) - 2.0) / CHARACTER_WIDTH) as usize;
    let each_panel = region.cell_count() as usize / viewport.rects.len();
    for at in panel * each_panel..(panel + 1) * each_panel {
        let value = cells.value(dtype, at);
        let index = region.index_of(at as u64);
        let number = value.as_f64().unwrap_or(f64::NAN);
        let rounded =
            (1..=6).rev().filter(|_| matches!(value, Value::Float(..))).map(|digits| significant(number, digits));
        let Some(text) = [value.to_string()].into_iter().chain(rounded).find(|text| text.len() <= room) else {
            continue;
        };
        let [red, green, blue, _] = painter.colour(&Pixel::repeated(number, 1, fill)).map(f64::from);
        let ink = if 0.3 * red + 0.59 * green + 0.11 * blue > 140.0 { "black" } else { "white" };
        let centre = [1, 2].map(|back| index[index.len() - back] as f64 + 0.5);
        surface.text(&text, viewport.project(rect, centre), "center", ink);
    }
}

/// The cell under the pointer, and what else the pixel there holds.
fn describe(props: &PlaneProps, region: &Region, read: Option<&(DType, Cells)>) -> Vec<(String, String)> {
    let index = region.start();
    let values = |(dtype, cells): &(DType, Cells)| {
        (0..region.cell_count() as usize).map(|at| cells.value(dtype, at).to_string()).collect()
    };
    let mut lines = vec![(
        props.name_cell.emit(index.clone()),
        read.map(values).map_or("…".to_owned(), |all: Vec<_>| all.join(", ")),
    )];
    let placed = props.axes.iter().zip(index.iter().rev()).rev().chain(props.panels.iter().zip(&index));
    lines.extend(placed.filter_map(|(axis, at)| Some((axis.name.clone(), axis.label(*at)?))));

    let covers = |layer: &&Rc<Layer>| layer.region().intersection(region) == *region;
    let Some(layer) = [&props.detail, &props.overview].into_iter().flatten().find(covers) else { return lines };
    let ([wide, tall], corner) = (layer.factors(), layer.region().start());
    if let Some(picture) = layer.scan.picture.as_ref().filter(|_| wide * tall > 1 && !props.is_image) {
        let picture = picture.borrow();
        let place: Vec<u64> =
            (0..index.len()).map(|axis| (index[axis] - corner[axis]) / picture.factors[axis]).collect();
        let pixel = picture.pixel(&place);
        let range = pixel.mean().map(|_| format!("{} to {}", significant(pixel.min, 4), significant(pixel.max, 4)));
        let marks = Mark::ALL.into_iter().filter(|mark| pixel.has(*mark)).map(|mark| mark.name().to_owned());
        lines.push((
            format!("{tall} × {wide} cells here"),
            range.into_iter().chain(marks).collect::<Vec<_>>().join(", "),
        ));
    }
    lines
}
