//! The passes behind a view: over the whole array, over the slice, and over the part in view.
//! Where they are the same pass it is made once.

use std::cell::Cell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::labels::Axes;
use crate::Error;
use crate::analysis::Colouring;
use crate::engine::{Place, Subject};
use crate::model::Region;
use crate::ui::hooks::{Loaded, use_task};
use crate::ui::keys;
use crate::ui::state::{Action, Store};
use crate::view::plot::Window;
use crate::view::setting::Settings;
use crate::view::{AxisLayout, Basis, Framing, Layer, Request, Snapshot, ViewKind, colouring, with_contrast};
use crate::web::pool;

/// So that a gesture does not start a pass at every step.
const DETAIL_DELAY_MS: u32 = 50;

#[derive(Clone, PartialEq)]
pub struct Layers {
    pub whole: Loaded<Layer>,
    /// In whose terms the indices of `whole` are.
    pub whole_framing: Rc<Framing>,
    /// Of the slice.
    pub overview: Loaded<Layer>,
    pub detail: Loaded<Layer>,
    /// What is in view, in cells of the slice. A line has only x.
    pub window: Window,
    /// What the statistics, and the picture in view, would cost, while they wait for a click.
    pub whole_cost: Option<u64>,
    pub view_cost: Option<u64>,
}

impl Layers {
    pub fn error(&self) -> Option<&Error> {
        [&self.whole, &self.overview, &self.detail].into_iter().find_map(|layer| layer.error.as_ref())
    }

    pub fn basis(&self, settings: &Settings, framing: &Framing) -> Option<Basis> {
        let slice = self.overview.latest.iter().chain(&self.detail.latest).find_map(|layer| layer.statistics());
        Basis::of(settings, framing, self.whole.ready().and_then(|layer| layer.statistics()), slice)
    }
}

/// A picture that replaces a complete one of its shape appears only once it is complete too, so that playing does not flicker.
#[hook]
fn use_layer(request: Option<Request>, delay_ms: u32) -> Loaded<Layer> {
    let shown_shape = use_mut_ref(|| None);
    use_task(request, |request, publisher| async move {
        if delay_ms > 0 {
            TimeoutFuture::new(delay_ms).await;
        }
        let shape = |layer: &Layer| Some((layer.region(), layer.request.wanted.picture.clone()?));
        let publish = |layer: Layer| {
            if shape(&layer).is_none() || *shown_shape.borrow() != shape(&layer) {
                publisher.publish(layer);
            }
        };
        let layer = request.run(&pool(), &publish).await?;
        *shown_shape.borrow_mut() = shape(&layer);
        Ok(layer)
    })
}

/// `of` says what `x` is.
#[hook]
pub fn use_layers(settings: &Settings, of: &Subject, framing: &Rc<Framing>, is_approved: bool) -> Layers {
    let info = &framing.info;
    let cost = |region: &Region| (info.is_costly(region) && !is_approved).then(|| info.cost(region));
    let whole_cost = cost(&info.whole()).filter(|_| info.has_numbers());

    // It takes the picture of the first view along, and goes on whatever the view does afterwards.
    let first = use_memo((of.clone(), framing.derivation.expr.clone(), framing.part, whole_cost), |_| {
        let own = if framing.is_whole() { framing.clone() } else { Rc::new(framing.whole()) };
        (own.request(of, settings, None, true), own, Cell::new(false))
    });
    let (whole_request, whole_framing, has_begun) = &*first;

    let wanted = framing.request(of, settings, None, true);
    let is_shared = wanted == *whole_request || (framing.is_whole() && wanted.wanted.picture.is_none());
    let has_overview = info.has_numbers() && cost(&framing.region()).is_none();
    let own_overview = use_layer(Some(wanted.clone()).filter(|_| has_overview && !is_shared), 0);
    // A quick slice goes first, or the pass would keep the workers from its picture.
    let is_quick = has_overview && !is_shared && info.cost(&framing.region()) < info.cost(&info.whole()) / 4;
    has_begun.set(has_begun.get() || !is_quick || own_overview.is_final || own_overview.error.is_some());
    let is_due = has_begun.get() && info.has_numbers() && whole_cost.is_none();
    let whole = use_layer(is_due.then(|| whole_request.clone()), 0);
    let mut overview = if is_shared { whole.clone() } else { own_overview };
    // The last picture stays while the next is read, if it has the same geometry.
    let geometry = (framing.derivation.expr.clone(), framing.shown());
    let last_geometry = use_mut_ref(|| geometry.clone());
    if !overview.is_stale {
        last_geometry.replace(geometry.clone());
    }
    let fits = |layer: &Layer| {
        *last_geometry.borrow() == geometry
            && layer.scan.array.shape == framing.shape()
            && layer.request.wanted.picture == wanted.wanted.picture
    };
    overview.latest.take_if(|layer| wanted.wanted.picture.is_some() && !fits(layer));

    let window = framing.window(settings, has_overview);
    let in_view = framing.cells_in_view(window);
    let view_cost = cost(&framing.region_of(&in_view));
    let is_finer = framing.is_worth_detail(&in_view) || !has_overview;
    let is_wanted = info.has_numbers() && wanted.wanted.picture.is_some() && view_cost.is_none() && is_finer;
    let finer = is_wanted.then(|| framing.request(of, settings, Some(in_view.clone()), !has_overview));
    let mut detail = use_layer(finer, DETAIL_DELAY_MS);
    detail.latest.take_if(|layer| layer.request.subject != wanted.subject || layer.region().0.len() != in_view.0.len());
    Layers { whole, whole_framing: whole_framing.clone(), overview, detail, window, whole_cost, view_cost }
}

/// Moves a view that has opened by itself off a slice with nothing in it.
#[hook]
pub fn use_lively_slice(store: &Store, framing: &Rc<Framing>, layers: &Layers) {
    /// To the middle, and then to an extreme. Every slice may be blank.
    const MAX_MOVES: usize = 2;
    // The slices that this has chosen, until the user chooses one.
    let chosen = use_mut_ref(Vec::new);
    let slice = store.settings().0.get(&keys::SLICE.name()).cloned();
    let is_done = use_mut_ref(|| false);
    let is_users = slice.is_some() && !chosen.borrow().contains(&slice);
    is_done.replace_with(|is_done| *is_done || is_users || chosen.borrow().len() == MAX_MOVES);
    let own = layers.overview.ready().and_then(|layer| layer.statistics());
    let whole = layers.whole.ready().and_then(|layer| layer.statistics());
    let next = own.filter(|_| !*is_done.borrow() && framing.layout != AxisLayout::Grid);
    let next = next.and_then(|own| framing.livelier_slice(&own, whole.as_deref(), slice.is_none()));
    use_effect_with(next.filter(|(_, text)| *text != slice), {
        let store = store.clone();
        move |next| {
            if let Some(change) = next {
                chosen.borrow_mut().push(change.1.clone());
                store.dispatch(Action::Adjust(vec![change.clone()]));
            }
        }
    });
}

/// `layer` with a class in each pixel, if it is one of categories. Until that is read, the last such picture stays.
#[hook]
fn use_sampled(layer: &Loaded<Layer>, colouring: Option<&Rc<Colouring>>) -> Option<Rc<Layer>> {
    let request = layer.latest.as_ref().zip(colouring).and_then(|(layer, colouring)| layer.sampled(colouring));
    let sampled = use_task(request.clone(), |request, _| async move { request.run(&pool(), &|_| ()).await });
    let fits = |own: &Rc<Layer>| {
        request.as_ref().is_some_and(|next| {
            (&next.region, &next.wanted.picture) == (&own.request.region, &own.request.wanted.picture)
        })
    };
    sampled.latest.filter(fits).or(layer.latest.clone())
}

#[hook]
pub fn use_snapshot(
    settings: &Settings,
    shown: (&Place, ViewKind),
    framing: &Rc<Framing>,
    layers: &Layers,
    basis: Option<Basis>,
    axes: Axes,
) -> Snapshot {
    let (place, kind) = shown;
    let choices = [
        keys::COLOURS.name(),
        keys::SCALE.name(),
        keys::RANGE.name(),
        keys::SHADE.name(),
        keys::CLASSES.name(),
        keys::FILL.name(),
    ];
    let choices = choices.map(|name| settings.0.get(&name).cloned());
    let colouring = use_memo((basis.clone(), choices.clone(), framing.layout), |(basis, ..)| {
        basis.as_ref().map(|basis| Rc::new(colouring(settings, framing, &basis.statistics)))
    });
    let finest = layers.detail.latest.clone().or(layers.overview.latest.clone());
    let contrast = use_memo(((*colouring).clone(), finest, choices), |(colouring, layer, _)| {
        with_contrast(settings, framing, colouring.as_ref()?, layer.as_ref()?).map(Rc::new)
    });
    // Only final statistics say which classes there are.
    let classes = (*colouring)
        .as_ref()
        .filter(|_| kind == ViewKind::Heatmap && (layers.whole.is_final || layers.whole_cost.is_some()));
    Snapshot {
        settings: settings.clone(),
        place: place.clone(),
        kind,
        framing: framing.clone(),
        overview: use_sampled(&layers.overview, classes),
        detail: use_sampled(&layers.detail, classes),
        window: layers.window,
        basis,
        colouring: (*colouring).clone(),
        contrast: (*contrast).clone(),
        axes: axes.axes,
        label_choices: axes.label_choices,
    }
}
