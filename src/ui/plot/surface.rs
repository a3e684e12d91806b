//! A canvas ready to draw on, in CSS pixels and the page's colours.

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};
use yew::NodeRef;

use crate::analysis::Rgba;
use crate::ui::theme::token;

pub const FONT_SIZE: f64 = 11.0;
/// About the widest that a digit or letter is on average, for laying out text before there is a canvas.
pub const CHARACTER_WIDTH: f64 = 7.0;

/// Pairs are (x, y) here and in all of `plot`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub corner: [f64; 2],
    pub size: [f64; 2],
}

impl Rect {
    /// What is left of `size` inside margins, given as left, top, right and bottom.
    pub fn inside(size: [f64; 2], [left, top, right, bottom]: [f64; 4]) -> Self {
        Self { corner: [left, top], size: [(size[0] - left - right).max(1.0), (size[1] - top - bottom).max(1.0)] }
    }

    pub fn end(&self) -> [f64; 2] {
        self.point([1.0, 1.0])
    }

    /// From shares of its width and height.
    pub fn point(&self, shares: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|side| self.corner[side] + shares[side] * self.size[side])
    }

    pub fn shares(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|side| (point[side] - self.corner[side]) / self.size[side])
    }

    pub fn contains(&self, point: [f64; 2]) -> bool {
        self.shares(point).iter().all(|share| (0.0..1.0).contains(share))
    }

    /// For a `data-plot` attribute, by which a script can find the cells in a canvas.
    pub fn to_attribute(self) -> String {
        format!("{} {} {} {}", self.corner[0], self.corner[1], self.size[0], self.size[1])
    }
}

pub struct Surface {
    pub context: CanvasRenderingContext2d,
    pub ink: String,
    pub muted: String,
    pub faint: String,
    pub accent: String,
}

pub fn pixel_ratio() -> f64 {
    gloo::utils::window().device_pixel_ratio()
}

pub fn css_colour([red, green, blue, _]: Rgba) -> String {
    format!("rgb({red} {green} {blue})")
}

/// Drawing on the processor keeps reading back cheap, and these pictures are too small to gain from a GPU.
pub fn context_of(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    let options = js_sys::Object::new();
    js_sys::Reflect::set(&options, &"willReadFrequently".into(), &true.into()).ok()?;
    Some(canvas.get_context_with_context_options("2d", &options).ok()??.unchecked_into())
}

impl Surface {
    /// Cleared, and sized to match the screen's own pixels.
    pub fn of(canvas: &NodeRef, size: [f64; 2]) -> Option<Self> {
        let canvas = canvas.cast::<HtmlCanvasElement>().filter(|_| size[0] > 0.0)?;
        let ratio = pixel_ratio();
        let [width, height] = size.map(|side| (side * ratio).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context = context_of(&canvas)?;
        context.set_transform(ratio, 0.0, 0.0, ratio, 0.0, 0.0).ok()?;
        context.clear_rect(0.0, 0.0, size[0], size[1]);
        context.set_font(&format!("{FONT_SIZE}px {}", token("--sans")));
        context.set_text_baseline("middle");
        context.set_line_join("round");
        context.set_image_smoothing_enabled(false);
        let [ink, muted, faint, accent] = ["--text", "--muted", "--border", "--accent"].map(token);
        Some(Self { context, ink, muted, faint, accent })
    }

    pub fn fill(&self, Rect { corner, size }: Rect, colour: &str) {
        self.context.set_fill_style_str(colour);
        self.context.fill_rect(corner[0], corner[1], size[0], size[1]);
    }

    /// Just outside the rectangle.
    pub fn outline(&self, Rect { corner, size }: Rect, colour: &str, width: f64) {
        self.context.set_stroke_style_str(colour);
        self.context.set_line_width(width);
        self.context.stroke_rect(corner[0] - width / 2.0, corner[1] - width / 2.0, size[0] + width, size[1] + width);
    }

    pub fn circle(&self, [x, y]: [f64; 2], radius: f64) {
        self.context.move_to(x + radius, y);
        let _ = self.context.arc(x, y, radius, 0.0, std::f64::consts::TAU);
    }

    /// Strokes the path that `trace` makes.
    pub fn stroke(&self, colour: &str, width: f64, trace: &mut dyn FnMut()) {
        self.context.begin_path();
        trace();
        self.context.set_stroke_style_str(colour);
        self.context.set_line_width(width);
        self.context.stroke();
    }

    pub fn text(&self, text: &str, [x, y]: [f64; 2], align: &str, colour: &str) {
        self.context.set_fill_style_str(colour);
        self.context.set_text_align(align);
        let _ = self.context.fill_text(text, x, y);
    }

    /// Reading upwards.
    pub fn upright_text(&self, text: &str, [x, y]: [f64; 2], align: &str, colour: &str) {
        self.context.save();
        let _ = self.context.transform(0.0, -1.0, 1.0, 0.0, x, y);
        self.text(text, [0.0, 0.0], align, colour);
        self.context.restore();
    }

    pub fn clipped(&self, Rect { corner, size }: Rect, draw: &mut dyn FnMut()) {
        self.context.save();
        self.context.begin_path();
        self.context.rect(corner[0], corner[1], size[0], size[1]);
        self.context.clip();
        draw();
        self.context.restore();
    }
}
