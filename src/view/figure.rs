//! Plots with their title and legends, laid out for a slide or a paper.

mod svg;

use std::rc::Rc;

use super::keys;
use super::plot::{
    Anchor, FONT_SIZE, Legend, Palette, Plot, Point, Ramp, Rect, Surface, Swatch, TextStyle, text_width,
};
use super::setting::Settings;
use crate::analysis::expr::Expr;
use crate::engine::Place;

/// For one plot. Several share one and a half times the width.
pub const PLOT_ROOM: Point = [680.0, 460.0];
/// Of a picture's pixels to the figure's units.
pub const PIXEL_RATIO: f64 = 3.0;
/// A figure is on white, whatever the page's theme.
pub const PAPER: Palette = Palette {
    background: [255, 255, 255, 255],
    ink: [20, 22, 28, 255],
    muted: [60, 66, 78, 255],
    faint: [214, 217, 224, 255],
    accent: [36, 88, 211, 255],
};
const MARGIN: f64 = 12.0;
const TITLE_SIZE: f64 = 15.0;
const LINE_HEIGHT: f64 = 18.0;
const SWATCH: f64 = 12.0;
const MAX_RAMP_HEIGHT: f64 = 300.0;

pub struct Figure {
    title: String,
    subtitle: Option<String>,
    parts: Vec<Part>,
}

struct Part {
    caption: String,
    plot: Rc<dyn Plot>,
    legend: Legend,
    size: Point,
}

impl Figure {
    /// Each plot comes with its caption, which may be empty. `value` is what they show of the field at `place`.
    pub fn new(
        place: &Place,
        long_name: Option<&str>,
        value: &Expr,
        settings: &Settings,
        plots: Vec<(String, Rc<dyn Plot>)>,
    ) -> Self {
        let field = [place.document.location.name()].into_iter().chain(place.path.keys().iter().cloned());
        let field = field.collect::<Vec<_>>().join(" › ");
        let heading = settings.get(&keys::CAPTION).or(long_name.map(str::to_owned));
        let value = (*value != Expr::X).then(|| value.to_string());
        let details: Vec<String> = heading.is_some().then(|| field.clone()).into_iter().chain(value).collect();
        let room = if plots.len() > 1 { [PLOT_ROOM[0] * 1.5 / plots.len() as f64, PLOT_ROOM[1]] } else { PLOT_ROOM };
        let part = |(caption, plot): (String, Rc<dyn Plot>)| {
            let size = plot.fitted_size(room);
            Part { caption, legend: plot.legend(size, PIXEL_RATIO), plot, size }
        };
        Self {
            title: heading.unwrap_or(field),
            subtitle: (!details.is_empty()).then(|| details.join(" · ")),
            parts: plots.into_iter().map(part).collect(),
        }
    }

    fn heading_height(&self) -> f64 {
        let captions = self.parts.iter().any(|part| !part.caption.is_empty());
        MARGIN + LINE_HEIGHT * (1.2 + f64::from(u8::from(self.subtitle.is_some()) + u8::from(captions)))
    }

    fn notes(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().flat_map(|part| &part.legend.notes)
    }

    fn plots_height(&self) -> f64 {
        self.parts.iter().map(Part::height).fold(0.0, f64::max)
    }

    pub fn size(&self) -> Point {
        let plots: f64 = self.parts.iter().map(Part::width).sum();
        let lines = self.subtitle.iter().chain(self.notes()).map(|line| text_width(line));
        let width = lines.chain([plots, text_width(&self.title) * TITLE_SIZE / FONT_SIZE]).fold(0.0, f64::max);
        let notes = self.notes().count() as f64 * LINE_HEIGHT;
        [width + 2.0 * MARGIN, self.heading_height() + self.plots_height() + notes + MARGIN].map(f64::ceil)
    }

    pub fn draw(&self, surface: &dyn Surface) {
        let plain = surface.style(Anchor::Start);
        let inked = TextStyle { colour: surface.palette().ink, ..plain };
        surface.fill(Rect { corner: [0.0, 0.0], size: self.size() }, surface.palette().background);
        surface.text(&self.title, [MARGIN, MARGIN + 8.0], TextStyle { size: TITLE_SIZE, ..inked });
        self.subtitle.iter().for_each(|text| surface.text(text, [MARGIN, MARGIN + 10.0 + LINE_HEIGHT], plain));
        let top = self.heading_height().round();
        let mut left = MARGIN;
        for part in &self.parts {
            surface.text(
                &part.caption,
                [left + part.size[0] / 2.0, top - 4.0],
                TextStyle { anchor: Anchor::Middle, ..inked },
            );
            surface.shifted([left, top], &mut || part.plot.draw(surface, part.size));
            surface.shifted([left + part.size[0], top], &mut || part.draw_legend(surface));
            left += part.width();
        }
        for (line, note) in self.notes().enumerate() {
            surface.text(note, [MARGIN, top + self.plots_height() + (line as f64 + 0.5) * LINE_HEIGHT], plain);
        }
    }
}

impl Part {
    fn width(&self) -> f64 {
        let Legend { ramp, swatches, .. } = &self.legend;
        let ticks = ramp.iter().flat_map(|ramp| &ramp.ticks).map(|tick| text_width(&tick.text) + LINE_HEIGHT);
        let texts = ticks.chain(swatches.iter().map(|swatch| text_width(&swatch.name)));
        (self.size[0] + texts.reduce(f64::max).map_or(0.0, |widest| widest + SWATCH + 10.0)).ceil()
    }

    fn ramp_rect(&self) -> Rect {
        let height = (self.size[1] - 50.0).clamp(120.0, MAX_RAMP_HEIGHT);
        Rect { corner: [0.0, 20.0], size: [SWATCH, height] }
    }

    fn swatches_top(&self) -> f64 {
        if self.legend.ramp.is_some() { self.ramp_rect().end()[1] + LINE_HEIGHT } else { MARGIN }
    }

    fn height(&self) -> f64 {
        self.size[1].max(self.swatches_top() + self.legend.swatches.len() as f64 * LINE_HEIGHT)
    }

    fn draw_legend(&self, surface: &dyn Surface) {
        self.legend.ramp.iter().for_each(|ramp| draw_ramp(surface, ramp, self.ramp_rect()));
        for (line, Swatch { colour, name, is_ring }) in self.legend.swatches.iter().enumerate() {
            let rect = Rect { corner: [0.0, self.swatches_top() + line as f64 * LINE_HEIGHT], size: [SWATCH; 2] };
            match is_ring {
                true => surface.circle(rect.point([0.5, 0.5]), SWATCH / 2.0 - 1.0, *colour, Some(2.0)),
                false => surface.fill(rect, *colour),
            }
            surface.text(name, [SWATCH + 6.0, rect.point([0.0, 0.5])[1]], surface.style(Anchor::Start));
        }
    }
}

fn draw_ramp(surface: &dyn Surface, Ramp { colours, ticks, is_exceeded, title }: &Ramp, rect: Rect) {
    surface.image(&colours.iter().rev().copied().collect::<Vec<_>>(), 1, rect);
    surface.outline(rect, surface.palette().faint, 1.0);
    for tick in ticks {
        surface.text(&tick.text, [SWATCH + 6.0, rect.point([0.0, 1.0 - tick.share])[1]], surface.style(Anchor::Start));
    }
    let ends = [(rect.end()[1] + 2.0, 8.0, colours.first()), (rect.corner[1] - 2.0, -8.0, colours.last())];
    for ((base, reach, colour), _) in ends.into_iter().zip(is_exceeded).filter(|(_, is_exceeded)| **is_exceeded) {
        surface
            .polygon(&[[0.0, base], [SWATCH, base], [SWATCH / 2.0, base + reach]], colour.copied().unwrap_or_default());
    }
    let beside = SWATCH + 16.0 + ticks.iter().map(|tick| text_width(&tick.text)).fold(0.0, f64::max);
    surface.text(
        title,
        [beside, rect.point([0.0, 0.5])[1]],
        TextStyle { is_upright: true, ..surface.style(Anchor::Middle) },
    );
}
