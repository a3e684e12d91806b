//! A canvas as a surface to draw on.

use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::analysis::Rgba;
use crate::ui::theme::token;
use crate::view::plot::{Anchor, Palette, Point, Rect, Surface, TextStyle, css_colour};

thread_local! {
    /// Pixels can be stretched only from one canvas to another.
    static SCRATCH: Option<CanvasRenderingContext2d> = new_element().and_then(|canvas| context_of(&canvas));
}

pub struct Canvas {
    context: CanvasRenderingContext2d,
    palette: Palette,
    pixel_ratio: f64,
    fonts: String,
}

pub fn screen_pixel_ratio() -> f64 {
    gloo::utils::window().device_pixel_ratio()
}

fn new_element() -> Option<HtmlCanvasElement> {
    Some(gloo::utils::document().create_element("canvas").ok()?.unchecked_into())
}

/// Drawing on the processor keeps reading back cheap, and these pictures are too small to gain from a GPU.
fn context_of(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    let options = js_sys::Object::new();
    js_sys::Reflect::set(&options, &"willReadFrequently".into(), &true.into()).ok()?;
    Some(canvas.get_context_with_context_options("2d", &options).ok()??.unchecked_into())
}

fn resize(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) {
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
}

/// Of a token that is written as `#rrggbb`.
fn colour_of(name: &str) -> Rgba {
    let [_, red, green, blue] =
        u32::from_str_radix(token(name).trim().trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
    [red, green, blue, u8::MAX]
}

impl Canvas {
    /// Cleared, in the page's colours, and sized to match the screen's own pixels.
    pub fn on_screen(canvas: &HtmlCanvasElement, size: Point) -> Option<Self> {
        let [background, ink, muted, faint, accent] =
            ["--background", "--text", "--muted", "--border", "--accent"].map(colour_of);
        Self::new(canvas, size, Palette { background, ink, muted, faint, accent }, screen_pixel_ratio())
    }

    pub fn off_screen(size: Point, palette: Palette, pixel_ratio: f64) -> Option<(Self, HtmlCanvasElement)> {
        let canvas = new_element()?;
        Some((Self::new(&canvas, size, palette, pixel_ratio)?, canvas))
    }

    fn new(canvas: &HtmlCanvasElement, size: Point, palette: Palette, pixel_ratio: f64) -> Option<Self> {
        resize(canvas, size.map(|side| (side * pixel_ratio).round() as u32));
        let context = context_of(canvas)?;
        context.set_transform(pixel_ratio, 0.0, 0.0, pixel_ratio, 0.0, 0.0).ok()?;
        context.clear_rect(0.0, 0.0, size[0], size[1]);
        context.set_text_baseline("middle");
        context.set_line_join("round");
        context.set_image_smoothing_enabled(false);
        Some(Self { context, palette, pixel_ratio, fonts: token("--sans") })
    }

    fn trace(&self, points: &[Point]) {
        self.context.begin_path();
        points.iter().for_each(|[x, y]| self.context.line_to(*x, *y));
    }

    /// The present path is filled, unless it has the `width` of a stroke.
    fn paint(&self, colour: Rgba, width: Option<f64>) {
        let Some(width) = width else {
            self.context.set_fill_style_str(&css_colour(colour));
            return self.context.fill();
        };
        self.context.set_stroke_style_str(&css_colour(colour));
        self.context.set_line_width(width);
        self.context.stroke();
    }
}

impl Surface for Canvas {
    fn palette(&self) -> Palette {
        self.palette
    }

    fn pixel_ratio(&self) -> f64 {
        self.pixel_ratio
    }

    fn fill(&self, Rect { corner, size }: Rect, colour: Rgba) {
        self.context.set_fill_style_str(&css_colour(colour));
        self.context.fill_rect(corner[0], corner[1], size[0], size[1]);
    }

    fn line(&self, points: &[Point], colour: Rgba, width: f64) {
        self.trace(points);
        self.paint(colour, Some(width));
    }

    fn polygon(&self, points: &[Point], colour: Rgba) {
        self.trace(points);
        self.paint(colour, None);
    }

    fn circle(&self, [x, y]: Point, radius: f64, colour: Rgba, width: Option<f64>) {
        self.context.begin_path();
        let _ = self.context.arc(x, y, radius, 0.0, std::f64::consts::TAU);
        self.paint(colour, width);
    }

    fn text(&self, text: &str, at: Point, TextStyle { anchor, colour, size, is_upright }: TextStyle) {
        self.shifted(at, &mut || {
            if is_upright {
                let _ = self.context.transform(0.0, -1.0, 1.0, 0.0, 0.0, 0.0);
            }
            self.context.set_font(&format!("{size}px {}", self.fonts));
            self.context.set_fill_style_str(&css_colour(colour));
            self.context.set_text_align(match anchor {
                Anchor::Start => "left",
                Anchor::Middle => "center",
                Anchor::End => "right",
            });
            let _ = self.context.fill_text(text, 0.0, 0.0);
        });
    }

    fn image(&self, pixels: &[Rgba], width: usize, Rect { corner: [x, y], size }: Rect) {
        SCRATCH.with(|scratch| {
            let scratch = scratch.as_ref()?;
            let canvas = scratch.canvas()?;
            resize(&canvas, [width, pixels.len() / width].map(|side| side as u32));
            let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), width as u32).ok()?;
            scratch.put_image_data(&image, 0.0, 0.0).ok()?;
            self.context.draw_image_with_html_canvas_element_and_dw_and_dh(&canvas, x, y, size[0], size[1]).ok()
        });
    }

    fn clipped(&self, Rect { corner, size }: Rect, draw: &mut dyn FnMut()) {
        self.context.save();
        self.context.begin_path();
        self.context.rect(corner[0], corner[1], size[0], size[1]);
        self.context.clip();
        draw();
        self.context.restore();
    }

    fn shifted(&self, [x, y]: Point, draw: &mut dyn FnMut()) {
        self.context.save();
        let _ = self.context.translate(x, y);
        draw();
        self.context.restore();
    }
}
