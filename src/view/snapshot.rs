//! All that has been read for a view, and the plots that it makes.

use std::rc::Rc;

use super::labels::LabelChoice;
use super::plot::{Curve, Histogram, IndexAxis, LinePlot, Paint, Plane, Points, Window};
use super::setting::Settings;
use super::{AxisLayout, AxisRole, Basis, Framing, Layer, RangeChoice, ViewKind, keys};
use crate::analysis::expr::{Expr, Step};
use crate::analysis::{Colouring, Scale, Spectrum};
use crate::engine::{Place, Subject};
use crate::export::Colours;
use crate::human::{self, significant};
use crate::model::{Cells, DType, Selector, Slice, Span};

#[derive(Clone, PartialEq)]
pub struct Snapshot {
    pub settings: Settings,
    pub place: Place,
    pub kind: ViewKind,
    pub framing: Rc<Framing>,
    /// Of the slice.
    pub overview: Option<Rc<Layer>>,
    /// Of the part in view.
    pub detail: Option<Rc<Layer>>,
    /// What is in view, in cells of the slice. A line has only x.
    pub window: Window,
    pub basis: Option<Basis>,
    /// Of single cells.
    pub colouring: Option<Rc<Colouring>>,
    /// In its place, where pixels are faint averages.
    pub contrast: Option<Rc<Colouring>>,
    /// These two have one item for each axis of the array.
    pub axes: Vec<IndexAxis>,
    pub label_choices: Vec<LabelChoice>,
}

impl Snapshot {
    pub fn subject(&self) -> Subject {
        self.place.through(self.framing.subject())
    }

    pub fn axis(&self, role: AxisRole) -> Option<IndexAxis> {
        self.framing.axis(role).map(|axis| self.axes[axis].clone())
    }

    /// As it is on screen.
    pub fn shown_colouring(&self) -> Option<&Rc<Colouring>> {
        self.contrast.as_ref().or(self.colouring.as_ref())
    }

    /// The cell in focus along each of the subject's axes, if the view holds that cell.
    fn focus(&self) -> Option<Vec<u64>> {
        let positions = self.framing.positions_of(&self.settings.get(&keys::CELL)?)?;
        Some(self.framing.shown().into_iter().map(|axis| positions[axis]).collect())
    }

    /// Of the value.
    pub fn units(&self) -> String {
        let is_angle = self.framing.part == Some(super::ComplexPart::Phase);
        if is_angle { "rad".to_owned() } else { self.framing.info.annotations.units.clone().unwrap_or_default() }
    }

    /// Only the cells that are in the window, unless that is all of them.
    pub fn zoomed(&self) -> Option<Framing> {
        let sides: &[AxisRole] = match self.framing.layout {
            AxisLayout::Heatmap | AxisLayout::Image => &[AxisRole::Columns, AxisRole::Rows],
            AxisLayout::Line => &[AxisRole::Columns],
            _ => &[],
        };
        let cells = |(role, (start, end)): (&AxisRole, (f64, f64))| {
            Some((self.framing.axis(*role)?, start as u64..end.ceil() as u64))
        };
        let ranges: Vec<_> = sides.iter().zip(self.window).filter_map(cells).collect();
        Some(self.framing.narrowed(&ranges)).filter(|zoomed| *zoomed != *self.framing)
    }

    /// For a picture with a pixel for each cell.
    pub fn colours(&self) -> Colours {
        Colours { colouring: self.colouring.as_deref().cloned(), fill: self.framing.marked_fill(&self.settings) }
    }

    pub fn plane(&self) -> Option<Plane> {
        let framing = &self.framing;
        let paint = |colouring: &Rc<Colouring>| Paint {
            colouring: colouring.clone(),
            has_channels: framing.axis(AxisRole::Channels).is_some(),
            fits_each_tile: self.settings.get(&keys::RANGE) == Some(RangeChoice::Tile),
        };
        Some(Plane {
            overview: self.overview.clone(),
            detail: self.detail.clone(),
            paint: self.shown_colouring().map(paint),
            axes: [self.axis(AxisRole::Columns)?, self.axis(AxisRole::Rows)?],
            panels: framing.axes(AxisRole::Spread).map(|axis| self.axes[axis].clone()).collect(),
            window: self.window,
            is_image: framing.layout == AxisLayout::Image,
            focus: self.focus(),
            chunks: self.chunks(),
            units: self.units(),
            has_own_range: self.basis.as_ref().is_some_and(|basis| basis.is_narrowed),
            numbers: None,
            bitmaps: Default::default(),
        })
    }

    fn chunks(&self) -> Option<[(u64, u64); 2]> {
        let framing = &self.framing;
        let grid = framing.info.profile.chunks.as_ref().filter(|_| self.settings.is_on(&keys::CHUNKS))?;
        let along = |role: AxisRole| {
            let axis = framing.axis(role).filter(|axis| framing.spans[*axis].step == 1)?;
            let stored = framing.info.order.iter().position(|own| *own == axis)?;
            Some((grid.0[stored].length, grid.0[stored].offset + framing.spans[axis].start))
        };
        Some([along(AxisRole::Columns)?, along(AxisRole::Rows)?])
    }

    pub fn line_scale(&self) -> Scale {
        self.settings.get(&keys::SCALE).unwrap_or(if self.kind == ViewKind::Spectrum {
            Scale::Log
        } else {
            Scale::Linear
        })
    }

    /// `None` if the line is fitted to what is in view.
    pub fn line_range(&self) -> Option<(f64, f64)> {
        let is_fixed = |range| matches!(range, RangeChoice::Full | RangeChoice::Robust | RangeChoice::Custom(..));
        Some(self.colouring.as_ref()?.range).filter(|_| self.settings.get(&keys::RANGE).is_some_and(is_fixed))
    }

    pub fn line(&self) -> Option<LinePlot> {
        let covers = |layer: &&Rc<Layer>| {
            let cells = layer.cells_along(0);
            layer.scan.is_complete && cells.start as f64 <= self.window[0].0 && self.window[0].1 <= cells.end as f64
        };
        let layer = self.detail.as_ref().filter(covers).or(self.overview.as_ref()).or(self.detail.as_ref());
        let curves = match (layer.cloned(), self.axis(AxisRole::Spread)) {
            (None, _) => Vec::new(),
            (Some(layer), None) => vec![Curve { name: "value".to_owned(), layer, panel: Vec::new() }],
            (Some(layer), Some(rows)) => (0..rows.span.count)
                .map(|row| Curve { name: rows.text(row), layer: layer.clone(), panel: vec![row] })
                .collect(),
        };
        let is_spectrum = self.kind == ViewKind::Spectrum;
        Some(LinePlot {
            range: self.line_range(),
            focus: self.focus().and_then(|positions| positions.last().copied()),
            value_name: if is_spectrum { "singular value".to_owned() } else { self.units() },
            ..LinePlot::new(curves, self.axis(AxisRole::Columns)?, self.window[0], self.line_scale())
        })
    }

    /// The singular values in view, if they are all those of one matrix.
    pub fn one_spectrum(&self) -> Option<Subject> {
        let all = Span::of(0..*self.framing.info.shape.last()?);
        let is_one = self.framing.shape() == [all.count]
            && self.framing.spans.last() == Some(&all)
            && !self.framing.is_reduced();
        (self.kind == ViewKind::Spectrum && is_one).then(|| self.subject())
    }

    pub fn histogram(&self) -> Option<Histogram> {
        let colouring = self.colouring.as_ref()?;
        Some(Histogram {
            statistics: self.basis.as_ref()?.statistics.clone(),
            dtype: self.framing.dtype(),
            scale: colouring.scale,
            domain: colouring.range,
            range: colouring.range,
            counts: if self.settings.is_on(&keys::LOG_COUNTS) { Scale::Log } else { Scale::Linear },
            units: self.units(),
            is_small: false,
        })
    }

    /// The name of the sibling that colours the points of a scatter plot, and its cells for these `rows`.
    pub fn point_colours(&self, rows: Span) -> Option<(String, Subject)> {
        let choice =
            &self.label_choices[self.framing.axis(AxisRole::Rows).filter(|_| self.kind == ViewKind::Scatter)?];
        let key = self.settings.get(&keys::COLOUR_BY)?;
        let source = choice.options.iter().find(|option| option.key == key)?;
        Some((key, choice.subject(source, rows)))
    }

    pub fn points(&self) -> Option<Points> {
        let coordinates = self.axis(AxisRole::Columns)?;
        let rows = self.axis(AxisRole::Rows)?;
        let columns = [0, 1.min(coordinates.span.count - 1)];
        let subject = |column: u64| self.subject().within(Slice(vec![Selector::ALL, Selector::Index(column as i64)]));
        let name = |column: u64| match self.framing.derivation.expr {
            Expr::Unary(Step::Pca(_), _) => format!("component {}", coordinates.span.place(column) + 1),
            _ => coordinates.label(column).unwrap_or_else(|| format!("column {}", coordinates.text(column))),
        };
        Some(Points {
            names: columns.map(name),
            colours: self.point_colours(rows.span),
            rows: Some(rows),
            ..Points::new(columns.map(subject), &self.settings)
        })
    }
}

/// What the singular values of one matrix say about it.
pub fn spectrum_note((dtype, cells): &(DType, Cells)) -> Option<String> {
    let values = crate::analysis::to_f64(dtype, cells);
    let Spectrum { effective_rank, condition_number, nine_tenths } = Spectrum::of(&values)?;
    // Beyond this, the smallest value is only the rounding of the largest.
    let condition = match condition_number * f64::EPSILON * (values.len() as f64) < 1.0 {
        true => significant(condition_number, 4),
        false => "infinite".to_owned(),
    };
    Some(format!(
        "Effective rank {} of {} · condition number {condition} · 90% of the energy in the first {}",
        significant(effective_rank, 4),
        human::count(values.len() as u64),
        human::count(nine_tenths as u64),
    ))
}
