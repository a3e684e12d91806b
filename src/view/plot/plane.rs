//! A heatmap or an image, or a sheet of them, from the whole array down to single cells.

mod overlay;

use std::ops::Range;
use std::rc::Rc;

pub use self::overlay::CellNumbers;
use super::Plot;
use super::axes::{AxisTicks, IndexAxis, draw_axes};
use super::bitmap::{Bitmap, BitmapCache, Paint, draw_ring};
use super::legend::{Legend, Swatch, marks};
use super::panels::{TITLE_HEIGHT, arrange};
use super::surface::{Anchor, CHARACTER_WIDTH, Point, Rect, Surface, text_width};
use super::viewport::{Viewport, Window, extent};
use crate::analysis::Rgba;
use crate::model::{Region, Value};
use crate::view::Layer;

/// In pixels, along x and y.
const MIN_NUMBERED_CELL: Point = [30.0, 14.0];
const MAX_ZOOMED_CELL: f64 = 110.0;
/// A smaller panel has no ticks.
const MIN_TICKED_SIDE: f64 = 56.0;
/// More rings than this on a sheet would hide it.
const MAX_RINGS: usize = 48;

#[derive(Clone, PartialEq)]
pub struct Plane {
    /// Each has the axes (panels, channels, y, x), less those that are not in use.
    pub overview: Option<Rc<Layer>>,
    /// Drawn over the overview.
    pub detail: Option<Rc<Layer>>,
    pub paint: Option<Paint>,
    pub axes: [IndexAxis; 2],
    /// None, the one of a sheet, or the rows and the columns of a grid.
    pub panels: Vec<IndexAxis>,
    pub window: Window,
    pub is_image: bool,
    /// A cell to outline, along all of the layers' axes.
    pub focus: Option<Vec<u64>>,
    /// The size of a chunk, and how far into one the plane starts, along x and y.
    pub chunks: Option<[(u64, u64); 2]>,
    pub units: String,
    /// Whether the range is that of the slice, and not of the whole array as usual.
    pub has_own_range: bool,
    /// Of [`Self::numbered_region`].
    pub numbers: Option<Rc<CellNumbers>>,
    pub bitmaps: BitmapCache,
}

struct PlaneLayout {
    viewport: Viewport,
    ticks: [AxisTicks; 2],
    columns: usize,
    /// Left, top, right and bottom.
    margins: [f64; 4],
}

impl Plane {
    fn panel_indices(&self) -> Region {
        Region(self.panels.iter().map(|axis| 0..axis.span.count).collect())
    }

    fn any_layer(&self) -> Option<&Rc<Layer>> {
        self.detail.as_ref().or(self.overview.as_ref())
    }

    /// These panels and cells, with every channel.
    fn region(&self, panels: Region, [x, y]: [Range<u64>; 2]) -> Option<Region> {
        let own = self.any_layer()?.region().0;
        let channels = own.get(self.panels.len()..own.len() - 2)?;
        Some(Region([&panels.0, channels, &[y, x]].concat()))
    }

    /// The cell at `point`, with every channel.
    pub fn cell_at(&self, viewport: &Viewport, point: Point) -> Option<Region> {
        let (panel, place) = viewport.locate(point)?;
        self.region(
            Region::cell(&self.panel_indices().index_of(panel as u64)),
            place.map(|at| at as u64..at as u64 + 1),
        )
    }

    /// The cells in view, if they have room for their numbers.
    pub fn numbered_region(&self, viewport: &Viewport) -> Option<Region> {
        let has_room = (0..2).all(|side| cell_size(viewport)[side] >= MIN_NUMBERED_CELL[side]);
        self.paint.as_ref().filter(|paint| has_room && !paint.has_channels)?;
        self.region(self.panel_indices(), self.window.map(|(start, end)| start as u64..end.ceil() as u64))
    }

    pub fn viewport(&self, size: Point) -> Viewport {
        self.lay_out(size).viewport
    }

    fn lay_out(&self, size: Point) -> PlaneLayout {
        let cells = [0, 1].map(|side| self.axes[side].span.count as f64);
        let bounds = cells.map(|count| (0.0, count));
        let count = self.panel_indices().cell_count();
        let ticks = |window: Window, size: Point| {
            [0, 1].map(|side| AxisTicks::of_indices(&self.axes[side], window[side], size[side], side == 0))
        };
        let row_titles = match &self.panels[..] {
            [rows, _] => {
                (0..rows.span.count).map(|row| text_width(&title(rows, row))).fold(0.0, f64::max).min(size[0] / 5.0)
                    + 6.0
            }
            _ => 0.0,
        };
        let fixed_columns = self.panels.get(1).map(|axis| axis.span.count);
        let top = if fixed_columns.is_some() {
            TITLE_HEIGHT + 4.0
        } else if count > 1 {
            4.0
        } else {
            10.0
        };
        let arranged =
            |margins| (arrange(Rect::inside(size, margins), count, fixed_columns, cells, self.is_image), margins);
        let bare = arranged([8.0, top, 8.0 + row_titles, 8.0]);
        let room = bare.0.0.first().map_or(size, |rect| rect.size);
        let has_ticks = count == 1 || (!self.is_image && room[0].min(room[1]) >= MIN_TICKED_SIDE);
        // By the whole array's ticks and its last index, so that the plot stays put while zooming.
        let whole = ticks(bounds, room.map(|side| side * 0.7));
        let left = whole[1].depth(false) + CHARACTER_WIDTH + 4.0;
        let ((rects, columns), margins) =
            if has_ticks { arranged([left, top, 14.0 + row_titles, whole[0].depth(true) + 2.0]) } else { bare };
        let plot = rects.first().map_or([1.0; 2], |rect| rect.size);
        let minimum = plot.map(|side| (side / MAX_ZOOMED_CELL).max(1.0));
        PlaneLayout {
            viewport: Viewport { rects, window: self.window, bounds, minimum, squares_up: true, rises_upwards: false },
            ticks: if has_ticks { ticks(self.window, plot) } else { Default::default() },
            columns: columns as usize,
            margins,
        }
    }

    /// Of the overview and of the detail, each with one for every panel.
    fn bitmaps(&self, viewport: &Viewport, pixel_ratio: f64) -> Vec<Rc<[Bitmap]>> {
        let panels = self.panel_indices();
        let of_layer = |layer: &Rc<Layer>| {
            let merged = [0, 1].map(|side| {
                (0.999 / (layer.factors()[side] as f64 * cell_size(viewport)[side] * pixel_ratio)).ceil().max(1.0)
                    as u64
            });
            let key = (layer.clone(), self.paint.clone()?, merged);
            Some(self.bitmaps.get(key, &mut (0..panels.cell_count()).map(|number| panels.index_of(number))))
        };
        self.overview.iter().chain(&self.detail).filter_map(of_layer).collect()
    }

    fn draw_titles(&self, surface: &dyn Surface, rect: Rect, panel: &[u64]) {
        let above = |axis: &IndexAxis, at: u64| {
            let full = title(axis, at);
            let text = if text_width(&full) <= rect.size[0] { full } else { axis.text(at) };
            let text = Value::Text(text).abbreviated(((rect.size[0] / CHARACTER_WIDTH) as usize).max(3)).to_string();
            surface.text(
                &text,
                [rect.corner[0], rect.corner[1] - TITLE_HEIGHT / 2.0 + 1.0],
                surface.style(Anchor::Start),
            );
        };
        match (&self.panels[..], panel) {
            ([axis], [at]) if axis.span.count > 1 => above(axis, *at),
            ([rows, columns], [row, column]) => {
                if *row == 0 {
                    above(columns, *column);
                }
                if column + 1 == columns.span.count {
                    surface.text(
                        &title(rows, *row),
                        [rect.end()[0] + 6.0, rect.point([0.0, 0.5])[1]],
                        surface.style(Anchor::Start),
                    );
                }
            }
            _ => {}
        }
    }
}

/// Of a panel.
fn title(axis: &IndexAxis, at: u64) -> String {
    if axis.name.is_empty() || axis.has_words() { axis.text(at) } else { format!("{} {}", axis.name, axis.text(at)) }
}

fn cell_size(viewport: &Viewport) -> Point {
    let plot = viewport.rects.first().copied().unwrap_or_default();
    [0, 1].map(|side| plot.size[side] / extent(viewport.window[side]))
}

fn rings(viewport: &Viewport, layers: &[Rc<[Bitmap]>]) -> Vec<(Point, Rgba, bool)> {
    let panels = layers.last().into_iter().flat_map(|bitmaps| bitmaps.iter().zip(&viewport.rects));
    let mut rings: Vec<_> = panels.flat_map(|(bitmap, rect)| bitmap.rings(viewport, *rect)).collect();
    if rings.len() > MAX_RINGS {
        rings.retain(|(.., is_outlier)| !is_outlier);
    }
    rings
}

impl Plot for Plane {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        let PlaneLayout { viewport, ticks: [x, y], columns, .. } = self.lay_out(size);
        let layers = self.bitmaps(&viewport, surface.pixel_ratio());
        for (number, rect) in viewport.rects.iter().copied().enumerate().filter(|_| self.any_layer().is_some()) {
            let panel = self.panel_indices().index_of(number as u64);
            layers
                .iter()
                .filter_map(|bitmaps| bitmaps.get(number))
                .for_each(|bitmap| bitmap.draw(surface, &viewport, rect));
            surface.clipped(rect, &mut || self.draw_overlay(surface, &viewport, rect, &panel));
            // On a sheet, only the panels at the left and at the bottom have ticks.
            let at_edge =
                [number + columns >= viewport.rects.len().next_multiple_of(columns), number.is_multiple_of(columns)];
            let ticks = [(&x, at_edge[0]), (&y, at_edge[1])]
                .map(|(own, is_shown)| if is_shown { own.clone() } else { AxisTicks::default() });
            draw_axes(surface, rect, &ticks, false);
            self.draw_titles(surface, rect, &panel);
        }
        rings(&viewport, &layers).into_iter().for_each(|(centre, colour, _)| draw_ring(surface, centre, colour));
    }

    fn legend(&self, size: Point, pixel_ratio: f64) -> Legend {
        let (Some(paint), Some(layer)) = (&self.paint, self.overview.as_ref().or(self.detail.as_ref())) else {
            return Legend::default();
        };
        let seen = &layer.scan.overall;
        let mut legend = match paint.has_channels || paint.fits_each_tile {
            true => Legend { swatches: marks(&paint.colouring, seen).collect(), ..Legend::default() },
            false => Legend::of_colours(&paint.colouring, &layer.scan.array.dtype, seen, &self.units),
        };
        legend.notes.extend(paint.fits_each_tile.then(|| "Each tile has its own range.".to_owned()));
        legend.notes.extend(
            self.has_own_range
                .then(|| "The colours span this slice, which is faint beside the whole array.".to_owned()),
        );
        let viewport = self.viewport(size);
        let rings = rings(&viewport, &self.bitmaps(&viewport, pixel_ratio));
        for (is_outlier, name) in [(true, "outlier"), (false, "not finite")] {
            let ring = rings.iter().find(|(.., own)| *own == is_outlier);
            legend.swatches.extend(ring.map(|(_, colour, _)| Swatch { is_ring: true, ..Swatch::new(*colour, name) }));
        }
        legend
    }

    fn fitted_size(&self, room: Point) -> Point {
        let PlaneLayout { viewport, margins, .. } = self.lay_out(room);
        let first = viewport.rects.first().copied().unwrap_or_default();
        let end = [0, 1].map(|side| viewport.rects.iter().map(|rect| rect.end()[side]).fold(0.0, f64::max));
        [end[0] - first.corner[0] + margins[0] + margins[2] + 1.0, end[1] + margins[3] + 1.0]
    }
}
