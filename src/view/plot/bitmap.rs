//! A layer's pixels in colour, ready to be drawn at any zoom.

use std::cell::RefCell;
use std::rc::Rc;

use super::surface::{Point, Rect, Surface};
use super::viewport::Viewport;
use crate::analysis::{Colouring, Mark, Picture, Pixel, Rgba, Shade};
use crate::view::Layer;

/// With more such pixels than this, they show well enough without rings.
const MAX_RINGS: usize = 24;
const RING_RADIUS: f64 = 7.0;
/// An overview and a detail.
const CACHED_LAYERS: usize = 2;

#[derive(Clone, PartialEq)]
pub struct Paint {
    pub colouring: Rc<Colouring>,
    /// Whether the axis before the rows holds red, green, blue and perhaps alpha.
    pub has_channels: bool,
    /// Whether each panel has its own range.
    pub fits_each_tile: bool,
}

pub struct Bitmap {
    pixels: Vec<Rgba>,
    size: [usize; 2],
    /// The first cell and the end of the last, along x and y.
    cells: [(f64, f64); 2],
    cells_per_pixel: [f64; 2],
    /// Pixels that are easy to miss, and whether each holds an outlier rather than a mark.
    rings: Vec<(usize, bool)>,
}

/// A layer, its paint, and how many of its pixels go into each of these along x and y, so that a screen drops none.
pub type BitmapKey = (Rc<Layer>, Paint, [u64; 2]);

type CachedBitmaps = (BitmapKey, Rc<[Bitmap]>);

/// The bitmaps of each panel, which a zoom needs anew only when it changes how many pixels are merged.
#[derive(Clone, Default)]
pub struct BitmapCache(Rc<RefCell<Vec<CachedBitmaps>>>);

/// What it holds changes nothing that is drawn.
impl PartialEq for BitmapCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl BitmapCache {
    pub fn get(&self, key: BitmapKey, panels: &mut dyn Iterator<Item = Vec<u64>>) -> Rc<[Bitmap]> {
        let mut all = self.0.borrow_mut();
        let known = all.extract_if(.., |(own, _)| *own == key).next();
        let entry =
            known.unwrap_or_else(|| (key.clone(), panels.filter_map(|panel| Bitmap::new(&key, &panel)).collect()));
        all.insert(0, entry);
        all.truncate(CACHED_LAYERS);
        all[0].1.clone()
    }
}

impl Paint {
    /// For one panel of `picture`.
    pub fn of_panel(&self, picture: &Picture, panel: &[u64]) -> Rc<Colouring> {
        if !self.fits_each_tile {
            return self.colouring.clone();
        }
        let mut all = Pixel::UNREAD;
        let channels = if self.has_channels { picture.shape[panel.len()].min(3) } else { 1 };
        for channel in 0..channels {
            let plane: Vec<u64> = panel.iter().copied().chain(self.has_channels.then_some(channel)).collect();
            picture.for_each_in_plane(&plane, [1, 1], |pixel| all.merge(pixel));
        }
        let range = self.colouring.scale.fit(self.colouring.centred((all.min, all.max)), None);
        Rc::new(Colouring { range, ..(*self.colouring).clone() })
    }
}

impl Bitmap {
    fn new((layer, paint, merged): &BitmapKey, panel: &[u64]) -> Option<Self> {
        let picture = layer.scan.picture.as_ref()?.borrow();
        let by_rows = [merged[1], merged[0]];
        let [height, width] = picture.plane_shape(by_rows);
        let colouring = paint.of_panel(&picture, panel);
        let (pixels, rings) = match &layer.request.wanted.classes {
            _ if paint.has_channels => (picture.composite(panel, by_rows, &colouring), Vec::new()),
            Some(_) => (colouring.paint_samples(&picture, panel, by_rows), Vec::new()),
            None => colour(&picture, panel, by_rows, &colouring),
        };
        Some(Self {
            pixels,
            size: [width, height],
            cells: [0, 1].map(|side| layer.cells_along(side)).map(|cells| (cells.start as f64, cells.end as f64)),
            cells_per_pixel: [0, 1].map(|side| (layer.factors()[side] * merged[side]) as f64),
            rings,
        })
    }

    fn project(&self, viewport: &Viewport, rect: Rect, pixel: Point) -> Point {
        let cell = |side: usize| self.cells[side].0 + pixel[side] * self.cells_per_pixel[side];
        viewport.project(rect, [0, 1].map(cell))
    }

    pub fn draw(&self, surface: &dyn Surface, viewport: &Viewport, rect: Rect) {
        // Only the pixels in view are drawn: all of them could be billions of screen pixels wide.
        let pixel = |side: usize, cell: f64| {
            ((cell - self.cells[side].0) / self.cells_per_pixel[side]).clamp(0.0, self.size[side] as f64)
        };
        let first = [0, 1].map(|side| pixel(side, viewport.window[side].0).floor());
        let last = [0, 1].map(|side| pixel(side, viewport.window[side].1).ceil());
        let [columns, rows] = [0, 1].map(|side| first[side] as usize..last[side] as usize);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let in_view = rows.map(|row| &self.pixels[row * self.size[0]..][columns.clone()]).collect::<Vec<_>>().concat();
        let place = Rect::between(self.project(viewport, rect, first), self.project(viewport, rect, last));
        // The last pixel may have fewer cells than the others.
        let end = viewport.project(rect, self.cells.map(|(_, end)| end));
        let own = Rect::between(rect.corner, [0, 1].map(|side| end[side].min(rect.end()[side])));
        surface.clipped(own, &mut || surface.image(&in_view, columns.len(), place));
    }

    /// The centre and the colour of each ring in view, and whether it is around an outlier.
    pub fn rings(&self, viewport: &Viewport, rect: Rect) -> Vec<(Point, Rgba, bool)> {
        let pixel = Rect::between(self.project(viewport, rect, [0.0, 0.0]), self.project(viewport, rect, [1.0, 1.0]));
        let ring = |&(at, is_outlier): &(usize, bool)| {
            let place = [at % self.size[0], at / self.size[0]].map(|pixel| pixel as f64 + 0.5);
            (self.project(viewport, rect, place), self.pixels[at], is_outlier)
        };
        let is_small = pixel.size[0].min(pixel.size[1]) <= RING_RADIUS;
        self.rings.iter().map(ring).filter(|(centre, ..)| is_small && rect.contains(*centre)).collect()
    }
}

pub fn draw_ring(surface: &dyn Surface, centre: Point, colour: Rgba) {
    surface.circle(centre, RING_RADIUS, surface.palette().ink, Some(3.5));
    surface.circle(centre, RING_RADIUS, colour, Some(2.0));
}

/// The colours, and the places of the few pixels that hold a NaN, an infinity or an outlier.
fn colour(
    picture: &Picture,
    panel: &[u64],
    merged: [u64; 2],
    colouring: &Colouring,
) -> (Vec<Rgba>, Vec<(usize, bool)>) {
    let painter = colouring.painter();
    let [height, width] = picture.plane_shape(merged);
    let mut colours = vec![[0; 4]; width * height];
    let mut marked = Vec::new();
    let mut outliers = Vec::new();
    let all = &mut colours[..];
    let mut at = 0;
    picture.for_each_in_plane(panel, merged, |pixel| {
        match (colouring.mark_of(pixel), colouring.shade) {
            (None | Some(Mark::Fill), Shade::Auto) if colouring.is_outlier(pixel) => outliers.push((at, true)),
            (None | Some(Mark::Fill), _) => {}
            (Some(Mark::NaN), _) if colouring.is_masked => {}
            (Some(_), _) => marked.push((at, false)),
        }
        all[at] = painter.colour(pixel);
        at += 1;
    });
    (colours, [marked, outliers].into_iter().filter(|places| places.len() <= MAX_RINGS).flatten().collect())
}
