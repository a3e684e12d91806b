//! A figure as SVG, with its words as text.

use std::cell::{Cell, RefCell};

use base64::Engine;

use super::{Figure, PAPER, PIXEL_RATIO};
use crate::analysis::Rgba;
use crate::human;
use crate::view::plot::{Anchor, Palette, Point, Rect, Surface, TextStyle, css_colour};

const FONTS: &str = "Helvetica, Arial, 'DejaVu Sans', sans-serif";

#[derive(Default)]
struct Svg {
    body: RefCell<String>,
    clip_count: Cell<u32>,
}

impl Figure {
    pub fn to_svg(&self) -> String {
        let svg = Svg::default();
        self.draw(&svg);
        let [width, height] = self.size();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" xml:space=\"preserve\">\n\
             <title>{}</title>\n{}</svg>\n",
            escaped(&self.title),
            svg.body.into_inner()
        )
    }
}

/// XML cannot hold most control characters in any form.
fn escaped(text: &str) -> String {
    let is_unfit = |letter: char| human::is_steering(letter) || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let spelled =
        text.chars().map(|letter| if is_unfit(letter) { letter.escape_default().to_string() } else { letter.into() });
    quick_xml::escape::escape(spelled.collect::<String>()).into_owned()
}

/// To a hundredth of a pixel.
fn short(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn placed(Rect { corner, size }: Rect) -> String {
    let [[x, y], [width, height]] = [corner, size].map(|pair| pair.map(short));
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{},{}", short(*x), short(*y))).collect::<Vec<_>>().join(" ")
}

/// Many programs know no colours with an alpha.
fn painted(attribute: &str, [red, green, blue, alpha]: Rgba) -> String {
    let colour = format!(r#"{attribute}="{}""#, css_colour([red, green, blue, u8::MAX]));
    if alpha == u8::MAX {
        colour
    } else {
        format!(r#"{colour} {attribute}-opacity="{}""#, short(f64::from(alpha) / 255.0))
    }
}

fn stroked(colour: Rgba, width: f64) -> String {
    format!(r#"fill="none" {} stroke-width="{width}" stroke-linejoin="round""#, painted("stroke", colour))
}

/// With each pixel repeated to about the resolution of `rect`, since many programs blur an image as they stretch it.
fn as_png(pixels: &[Rgba], width: usize, rect: Rect) -> Result<Vec<u8>, png::EncodingError> {
    let size = [width, pixels.len() / width];
    let [across, down] = [0, 1].map(|side| ((rect.size[side].min(1000.0) * 2.0) as usize / size[side]).max(1));
    let rows = pixels
        .chunks(width)
        .map(|row| row.iter().flat_map(|pixel| pixel.repeat(across)).collect::<Vec<u8>>().repeat(down));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, (size[0] * across) as u32, (size[1] * down) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&rows.collect::<Vec<_>>().concat())?;
    Ok(file)
}

impl Svg {
    fn push(&self, element: &str) {
        self.body.borrow_mut().extend([element, "\n"]);
    }

    fn group(&self, attribute: &str, draw: &mut dyn FnMut()) {
        self.push(&format!("<g {attribute}>"));
        draw();
        self.push("</g>");
    }
}

impl Surface for Svg {
    fn palette(&self) -> Palette {
        PAPER
    }

    fn pixel_ratio(&self) -> f64 {
        PIXEL_RATIO
    }

    fn fill(&self, rect: Rect, colour: Rgba) {
        self.push(&format!("<rect {} {}/>", placed(rect), painted("fill", colour)));
    }

    fn line(&self, points: &[Point], colour: Rgba, width: f64) {
        self.push(&format!(r#"<polyline points="{}" {}/>"#, listed(points), stroked(colour, width)));
    }

    fn polygon(&self, points: &[Point], colour: Rgba) {
        self.push(&format!(r#"<polygon points="{}" {}/>"#, listed(points), painted("fill", colour)));
    }

    fn circle(&self, centre: Point, radius: f64, colour: Rgba, width: Option<f64>) {
        let [x, y] = centre.map(short);
        let paint = width.map_or_else(|| painted("fill", colour), |width| stroked(colour, width));
        self.push(&format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" {paint}/>"#));
    }

    fn text(&self, text: &str, at: Point, TextStyle { anchor, colour, size, is_upright }: TextStyle) {
        if text.is_empty() {
            return;
        }
        let [x, y] = at.map(short);
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let turn = if is_upright { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
        // Office programs ignore `dominant-baseline`.
        let baseline = short(y + 0.35 * size);
        let style = format!(r#"font-size="{size}" text-anchor="{anchor}" {}{turn}"#, painted("fill", colour));
        self.push(&format!(r#"<text x="{x}" y="{baseline}" {style}>{}</text>"#, escaped(text)));
    }

    fn image(&self, pixels: &[Rgba], width: usize, rect: Rect) {
        // Encoding into memory fails only for a picture with no pixels.
        let Ok(png) = as_png(pixels, width, rect) else { return };
        let data = base64::prelude::BASE64_STANDARD.encode(png);
        let stretched =
            r#"preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#;
        self.push(&format!(r#"<image {} {stretched} xlink:href="data:image/png;base64,{data}"/>"#, placed(rect)));
    }

    fn clipped(&self, rect: Rect, draw: &mut dyn FnMut()) {
        let number = self.clip_count.replace(self.clip_count.get() + 1);
        self.push(&format!(r#"<clipPath id="clip{number}"><rect {}/></clipPath>"#, placed(rect)));
        self.group(&format!(r##"clip-path="url(#clip{number})""##), draw);
    }

    fn shifted(&self, [x, y]: Point, draw: &mut dyn FnMut()) {
        self.group(&format!(r#"transform="translate({} {})""#, short(x), short(y)), draw);
    }
}
