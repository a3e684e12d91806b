//! A view without the page: the same passes, made one after another.

use std::rc::Rc;

use futures::future::join_all;

use super::figure::{Figure, PLOT_ROOM};
use super::plot::{Bars, CellNumbers, Plot, Points, ScatterPlot, TOP_COUNT};
use super::setting::{Setting, Settings};
use super::{
    Basis, Framing, Layer, Request, Snapshot, ViewKind, colouring, keys, labels, spectrum_note, table, with_contrast,
};
use crate::analysis::expr::Expr;
use crate::client::{Pool, prepare};
use crate::engine::jobs::{CountCategories, Describe, DescribeValue, Description, FindTop, ReadCells};
use crate::engine::{Place, Subject};
use crate::{Error, Result};

/// Of the field, or of the value of the link's expression in it.
pub async fn describe(pool: &Pool, place: &Place, settings: &Settings) -> Result<Description> {
    match settings.get(&keys::EXPR) {
        Some(text) => pool.run(&DescribeValue { place: place.clone(), text }).await,
        None => pool.run(&Describe(place.clone())).await,
    }
}

/// With its framing and labels, and none of its cells.
pub async fn frame(pool: &Pool, place: &Place, description: &Description, settings: &Settings) -> Result<Snapshot> {
    let wished = settings.get(&keys::VIEW).and_then(|word| ViewKind::from_text(&word));
    let not_an_array = || Error::Request("this is not an array".to_owned());
    let (kind, info) =
        ViewKind::choose(description, wished).zip(description.array.as_ref()).ok_or_else(not_an_array)?;
    let framing = Rc::new(Framing::new(info, &description.derivation, kind.layout(), settings));
    let label_choices = labels::choose(settings, place, &framing, &pool.run(&labels::search(place, &framing)).await?);
    let labels = join_all(label_choices.iter().map(|choice| choice.read(pool))).await;
    Ok(Snapshot {
        settings: settings.clone(),
        place: place.clone(),
        kind,
        overview: None,
        detail: None,
        window: framing.window(settings, true),
        basis: None,
        colouring: None,
        contrast: None,
        axes: labels::index_axes(&framing, &label_choices, &labels),
        label_choices,
        framing,
    })
}

async fn run(pool: &Pool, request: Request) -> Result<Rc<Layer>> {
    request.run(pool, &|_| ()).await.map(Rc::new)
}

impl Snapshot {
    /// With the picture of its slice, and its colours.
    pub async fn coloured(mut self, pool: &Pool) -> Result<Self> {
        let settings = &self.settings;
        let framing = &self.framing;
        let of = Subject::from(self.place.clone());
        let overview = run(pool, framing.request(&of, settings, None, true)).await?;
        let whole = match framing.is_whole() {
            true => overview.statistics(),
            false if framing.is_reduced() || framing.info.is_costly(&framing.info.whole()) => None,
            false => run(pool, framing.whole().request(&of, settings, None, true)).await?.statistics(),
        };
        self.basis = Basis::of(settings, framing, whole, overview.statistics());
        self.colouring = self.basis.as_ref().map(|basis| Rc::new(colouring(settings, framing, &basis.statistics)));
        self.overview = Some(overview);
        Ok(self)
    }

    /// With the finer picture of the part in view.
    async fn detailed(mut self, pool: &Pool) -> Result<Self> {
        let settings = &self.settings;
        let framing = &self.framing;
        let in_view = framing.cells_in_view(self.window);
        if framing.is_worth_detail(&in_view) {
            self.detail =
                Some(run(pool, framing.request(&self.place.clone().into(), settings, Some(in_view), false)).await?);
        }
        let Some(colouring) = &self.colouring else { return Ok(self) };
        let finest = self.detail.as_ref().or(self.overview.as_ref());
        self.contrast = finest.and_then(|layer| with_contrast(settings, framing, colouring, layer)).map(Rc::new);
        for layer in self.overview.iter_mut().chain(&mut self.detail).filter(|_| self.kind == ViewKind::Heatmap) {
            if let Some(request) = layer.sampled(colouring) {
                *layer = run(pool, request).await?;
            }
        }
        Ok(self)
    }

    async fn plot(self, pool: &Pool) -> Result<Option<Rc<dyn Plot>>> {
        let subject = self.subject();
        prepare(pool, &subject).await?;
        Ok(match self.kind {
            ViewKind::Heatmap | ViewKind::Image => {
                let Some(mut plane) = self.coloured(pool).await?.detailed(pool).await?.plane() else { return Ok(None) };
                if let Some(region) = plane.numbered_region(&plane.viewport(PLOT_ROOM)) {
                    plane.numbers = Some(Rc::new(CellNumbers::read(pool, &subject, region).await?));
                }
                Some(Rc::new(plane))
            }
            ViewKind::Line | ViewKind::Spectrum => {
                let spectrum = self.one_spectrum();
                let Some(mut line) = self.coloured(pool).await?.detailed(pool).await?.line() else { return Ok(None) };
                if let Some(subject) = spectrum {
                    line.note = spectrum_note(&pool.run(&ReadCells(subject)).await?);
                }
                Some(Rc::new(line))
            }
            ViewKind::Scatter => match self.points() {
                Some(points) => Some(scatter(pool, points).await?),
                None => None,
            },
            ViewKind::Histogram => self.coloured(pool).await?.histogram().map(|plot| Rc::new(plot) as _),
            ViewKind::Categories => {
                let categories = pool.run(&CountCategories { subject, verify: self.framing.is_whole() }).await?;
                Some(Rc::new(Bars::of_categories(&categories)))
            }
            ViewKind::Top => {
                let order = self.settings.get(&keys::TOP).unwrap_or_default();
                let top = pool.run(&FindTop { subject, order, count: TOP_COUNT }).await?;
                Some(Rc::new(Bars::of_top(&top, &self.framing, &self.axes)))
            }
            ViewKind::Values => None,
        })
    }
}

async fn scatter(pool: &Pool, points: Points) -> Result<Rc<dyn Plot>> {
    let whole = Some(Rc::new(Points::read(pool, points.job(None)).await?));
    let detail = match points.window {
        Some(window) => Some(Rc::new(Points::read(pool, points.job(Some(window))).await?)),
        None => None,
    };
    Ok(Rc::new(ScatterPlot { points, whole, detail }))
}

/// Of the view that `settings` give of the field.
pub async fn figure(pool: &Pool, place: &Place, settings: &Settings) -> Result<Figure> {
    let description = describe(pool, place, settings).await?;
    let long_name = description.array.as_ref().and_then(|array| array.annotations.long_name.as_deref());
    let figure = |value: &Expr, plot| Figure::new(place, long_name, value, settings, vec![(String::new(), plot)]);
    if description.has_rows {
        let points = table::points(settings, place);
        let points =
            points.ok_or_else(|| Error::Request("name the columns to plot: --view 'x=step&y=loss'".to_owned()))?;
        return Ok(figure(&Expr::X, scatter(pool, points).await?));
    }
    let snapshot = frame(pool, place, &description, settings).await?;
    if let Some(wished) = settings.get(&keys::VIEW).filter(|wished| *wished != snapshot.kind.to_text()) {
        return Err(Error::Request(format!("this array has no figure for the view \"{wished}\"")));
    }
    let value = snapshot.framing.value();
    let no_plot = || Error::Request("this view is no plot; name one, such as --view view=histogram".to_owned());
    Ok(figure(&value, snapshot.plot(pool).await?.ok_or_else(no_plot)?))
}
