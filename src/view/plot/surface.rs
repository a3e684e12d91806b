//! What a plot is drawn on. Lengths are CSS pixels.

use crate::analysis::Rgba;

pub const FONT_SIZE: f64 = 11.0;
/// About the widest that a digit or letter is on average, for laying out text before there is a canvas.
pub const CHARACTER_WIDTH: f64 = 7.0;

/// Pairs are (x, y) in all of `plot`.
pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub corner: Point,
    pub size: Point,
}

impl Rect {
    /// What is left of `size` inside margins, given as left, top, right and bottom.
    pub fn inside(size: Point, [left, top, right, bottom]: [f64; 4]) -> Self {
        Self { corner: [left, top], size: [(size[0] - left - right).max(1.0), (size[1] - top - bottom).max(1.0)] }
    }

    pub fn between(corner: Point, end: Point) -> Self {
        Self { corner, size: [end[0] - corner[0], end[1] - corner[1]] }
    }

    pub fn end(&self) -> Point {
        self.point([1.0, 1.0])
    }

    /// From shares of its width and height.
    pub fn point(&self, shares: Point) -> Point {
        [0, 1].map(|side| self.corner[side] + shares[side] * self.size[side])
    }

    pub fn shares(&self, point: Point) -> Point {
        [0, 1].map(|side| (point[side] - self.corner[side]) / self.size[side])
    }

    pub fn contains(&self, point: Point) -> bool {
        self.shares(point).iter().all(|share| (0.0..1.0).contains(share))
    }

    /// For a `data-plot` attribute, by which a script can find the cells in a canvas.
    pub fn to_attribute(self) -> String {
        format!("{} {} {} {}", self.corner[0], self.corner[1], self.size[0], self.size[1])
    }
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub background: Rgba,
    pub ink: Rgba,
    pub muted: Rgba,
    pub faint: Rgba,
    pub accent: Rgba,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Text is centred on its point across the line.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub anchor: Anchor,
    pub colour: Rgba,
    pub size: f64,
    /// Whether it reads upwards.
    pub is_upright: bool,
}

pub trait Surface {
    fn palette(&self) -> Palette;

    /// Its own pixels to one of these.
    fn pixel_ratio(&self) -> f64;

    fn fill(&self, rect: Rect, colour: Rgba);

    fn line(&self, points: &[Point], colour: Rgba, width: f64);

    fn polygon(&self, points: &[Point], colour: Rgba);

    /// Filled, unless it has the `width` of a ring.
    fn circle(&self, centre: Point, radius: f64, colour: Rgba, width: Option<f64>);

    fn text(&self, text: &str, at: Point, style: TextStyle);

    /// Rows of `width` pixels, stretched over `rect` without blurring.
    fn image(&self, pixels: &[Rgba], width: usize, rect: Rect);

    fn clipped(&self, rect: Rect, draw: &mut dyn FnMut());

    /// With the corner moved to `corner`.
    fn shifted(&self, corner: Point, draw: &mut dyn FnMut());
}

impl dyn Surface + '_ {
    /// Of ticks and names.
    pub fn style(&self, anchor: Anchor) -> TextStyle {
        TextStyle { anchor, colour: self.palette().muted, size: FONT_SIZE, is_upright: false }
    }

    /// Just outside the rectangle.
    pub fn outline(&self, Rect { corner: [left, top], size: [wide, tall] }: Rect, colour: Rgba, width: f64) {
        for y in [top - width, top + tall] {
            self.fill(Rect { corner: [left - width, y], size: [wide + 2.0 * width, width] }, colour);
        }
        for x in [left - width, left + wide] {
            self.fill(Rect { corner: [x, top], size: [width, tall] }, colour);
        }
    }
}

pub fn faded([red, green, blue, _]: Rgba, opacity: f64) -> Rgba {
    [red, green, blue, (opacity * 255.0) as u8]
}

pub fn css_colour([red, green, blue, alpha]: Rgba) -> String {
    let opaque = format!("#{red:02x}{green:02x}{blue:02x}");
    if alpha == u8::MAX { opaque } else { format!("{opaque}{alpha:02x}") }
}

pub fn text_width(text: &str) -> f64 {
    // The scripts of East Asia, and emoji, are about twice as wide.
    text.chars().map(|letter| if letter >= '\u{2E80}' { 2.0 } else { 1.0 }).sum::<f64>() * CHARACTER_WIDTH
}
