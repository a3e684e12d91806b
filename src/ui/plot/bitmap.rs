//! A layer's pixels in colour, ready to be drawn at any zoom.

use std::rc::Rc;

use wasm_bindgen::{Clamped, JsCast};
use web_sys::{HtmlCanvasElement, ImageData};

use super::gestures::Viewport;
use super::layer::Layer;
use super::surface::{Rect, Surface, context_of, css_colour};
use crate::analysis::{Colouring, Mark, Picture, Rgba, Shade};

/// With more such pixels than this, they show well enough without rings.
const MAX_RINGS: usize = 24;
const RING_RADIUS: f64 = 7.0;

#[derive(Clone, PartialEq)]
pub enum Paint {
    Colours(Rc<Colouring>),
    /// The axis before the rows holds red, green, blue and perhaps alpha, each running over this range.
    Channels((f64, f64)),
}

pub struct Bitmap {
    canvas: HtmlCanvasElement,
    /// The first cell and the end of the last, along x and y.
    cells: [(f64, f64); 2],
    cells_per_pixel: [f64; 2],
    /// Pixels that are easy to miss, each with its colour.
    rings: Vec<([f64; 2], Rgba)>,
}

impl Bitmap {
    /// `merged` of the layer's pixels go into each of these, along x and y, so that a screen drops none.
    pub fn new(layer: &Layer, panel: &[u64], paint: &Paint, merged: [u64; 2]) -> Option<Self> {
        let picture = layer.scan.picture.as_ref()?.borrow();
        let by_rows = [merged[1], merged[0]];
        let [height, width] = picture.plane_shape(by_rows);
        let (colours, rings) = match paint {
            Paint::Colours(colouring) => colour(&picture, panel, by_rows, colouring),
            Paint::Channels(range) => (picture.composite(panel, by_rows, *range), Vec::new()),
        };
        let canvas: HtmlCanvasElement = gloo::utils::document().create_element("canvas").ok()?.unchecked_into();
        canvas.set_width(width as u32);
        canvas.set_height(height as u32);
        let image = ImageData::new_with_u8_clamped_array(Clamped(colours.as_flattened()), width as u32).ok()?;
        context_of(&canvas)?.put_image_data(&image, 0.0, 0.0).ok()?;
        let ring = |at: usize| ([at % width, at / width].map(|pixel| pixel as f64 + 0.5), colours[at]);
        Some(Self {
            canvas,
            cells: [0, 1].map(|side| layer.cells_along(side)).map(|cells| (cells.start as f64, cells.end as f64)),
            cells_per_pixel: [0, 1].map(|side| (layer.factors()[side] * merged[side]) as f64),
            rings: rings.into_iter().map(ring).collect(),
        })
    }

    fn project(&self, viewport: &Viewport, rect: Rect, pixel: [f64; 2]) -> [f64; 2] {
        let cell = |side: usize| self.cells[side].0 + pixel[side] * self.cells_per_pixel[side];
        viewport.project(rect, [0, 1].map(cell))
    }

    pub fn draw(&self, surface: &Surface, viewport: &Viewport, rect: Rect) {
        // Only the pixels in view are drawn: all of them could be billions of screen pixels wide.
        let size = [self.canvas.width(), self.canvas.height()].map(f64::from);
        let pixel =
            |side: usize, cell: f64| ((cell - self.cells[side].0) / self.cells_per_pixel[side]).clamp(0.0, size[side]);
        let first = [0, 1].map(|side| pixel(side, viewport.window[side].0).floor());
        let last = [0, 1].map(|side| pixel(side, viewport.window[side].1).ceil());
        let from = self.project(viewport, rect, first);
        let to = self.project(viewport, rect, last);
        // The last pixel may have fewer cells than the others.
        let end = viewport.project(rect, self.cells.map(|(_, end)| end));
        let own =
            Rect { corner: rect.corner, size: [0, 1].map(|side| end[side].min(rect.end()[side]) - rect.corner[side]) };
        if (0..2).all(|side| first[side] < last[side]) {
            surface.clipped(own, &mut || {
                let _ = surface.context.draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh(
                    &self.canvas,
                    first[0],
                    first[1],
                    last[0] - first[0],
                    last[1] - first[1],
                    from[0],
                    from[1],
                    to[0] - from[0],
                    to[1] - from[1],
                );
            });
        }
    }

    pub fn draw_rings(&self, surface: &Surface, viewport: &Viewport, rect: Rect) {
        let corner = self.project(viewport, rect, [0.0, 0.0]);
        let next = self.project(viewport, rect, [1.0, 1.0]);
        if (next[0] - corner[0]).min(next[1] - corner[1]) > RING_RADIUS {
            return;
        }
        for (pixel, colour) in &self.rings {
            let centre = self.project(viewport, rect, *pixel);
            if rect.contains(centre) {
                surface.stroke(&surface.ink, 3.5, &mut || surface.circle(centre, RING_RADIUS));
                surface.stroke(&css_colour(*colour), 2.0, &mut || surface.circle(centre, RING_RADIUS));
            }
        }
    }
}

/// The colours, and the places of the few pixels that hold a NaN, an infinity or an outlier.
fn colour(picture: &Picture, panel: &[u64], merged: [u64; 2], colouring: &Colouring) -> (Vec<Rgba>, Vec<usize>) {
    let (painter, [height, width]) = (colouring.painter(), picture.plane_shape(merged));
    let mut colours = vec![[0; 4]; width * height];
    let mut marked = Vec::new();
    let mut outliers = Vec::new();
    let all = &mut colours[..];
    let mut at = 0;
    picture.for_each_in_plane(panel, merged, |pixel| {
        match (pixel.mark(), colouring.shade) {
            (None | Some(Mark::Fill), Shade::Auto) if colouring.is_outlier(pixel) => outliers.push(at),
            (None | Some(Mark::Fill), _) => {}
            (Some(_), _) => marked.push(at),
        }
        all[at] = painter.colour(pixel);
        at += 1;
    });
    (colours, [marked, outliers].into_iter().filter(|places| places.len() <= MAX_RINGS).flatten().collect())
}
