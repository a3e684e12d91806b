//! What every view of an array shares: its controls, its passes over the data, and its figures.

mod axis_menu;
mod colours;
mod controls;
mod expression_box;
mod figures;
mod labels;
mod layers;
mod presets;
mod side_by_side;
mod sliders;

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

pub use self::colours::{colour_menu, range_setter};
use self::controls::controls;
pub use self::expression_box::ExpressionBox;
use self::figures::figures;
pub use self::labels::label_box;
use self::labels::use_axes;
use self::layers::{Layers, use_layers, use_lively_slice, use_snapshot};
pub use self::side_by_side::SideBySide;
use super::controls::{alert, assign, button};
use super::state::{Store, use_store};
use super::views::Selected;
use crate::analysis::ArrayInfo;
use crate::engine::Place;
use crate::engine::jobs::Derivation;
use crate::human;
use crate::view::{Framing, Snapshot, ViewKind};

thread_local! {
    // It is read only on a click, so it is no state: the buttons need not be drawn again with each step of a slider.
    static IN_VIEW: RefCell<Option<Snapshot>> = const { RefCell::new(None) };
}

/// What the array view shows at this moment, if one is open.
pub fn in_view() -> Option<Snapshot> {
    IN_VIEW.with_borrow(Clone::clone)
}

/// All that a view needs to draw itself.
#[derive(Clone, PartialEq)]
pub struct Scene {
    pub store: Store,
    pub snapshot: Rc<Snapshot>,
    pub layers: Layers,
    /// Lets costly reads go ahead. That is never in the link, or a link could start a huge download.
    pub approve: Callback<MouseEvent>,
    pub is_approved: bool,
}

impl std::ops::Deref for Scene {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Scene {
    /// Offers `action`, with what it would cost.
    pub fn offer(&self, action: &str, bytes: u64) -> Html {
        let verb = if self.framing.info.profile.access.remote { "downloads" } else { "reads up to" };
        button(&format!("{action} ({verb} {})", human::bytes(bytes)), "", self.approve.clone())
    }

    /// In place of a view that reads its whole slice, while that waits for a click.
    pub fn gate(&self, action: &str) -> Option<Html> {
        let info = &self.framing.info;
        let region = self.framing.region();
        (info.is_costly(&region) && !self.is_approved)
            .then(|| html! { <div class="gate">{ self.offer(action, info.cost(&region)) }</div> })
    }
}

/// What one view adds: its own controls, at the end of the row, and its picture.
#[derive(Clone, Copy)]
pub struct ViewParts {
    pub controls: fn(&Scene) -> Html,
    pub body: fn(&Scene) -> Html,
}

/// The same component serves every tab, so that the pass over the whole array goes on when the tab changes.
pub fn array_view(selected: Selected, kind: ViewKind, parts: ViewParts) -> Html {
    let parts = Callback::from(move |scene| [(parts.controls)(&scene), (parts.body)(&scene)]);
    let Some(info) = selected.description.array.clone() else { return Html::default() };
    let derivation = selected.description.derivation.clone();
    html! { <ArrayView place={selected.place} {info} {derivation} {kind} {parts} /> }
}

#[derive(PartialEq, Properties)]
struct ArrayViewProps {
    place: Place,
    info: ArrayInfo,
    derivation: Derivation,
    kind: ViewKind,
    parts: Callback<Scene, [Html; 2]>,
}

#[component]
fn ArrayView(ArrayViewProps { place, info, derivation, kind, parts }: &ArrayViewProps) -> Html {
    let store = use_store();
    let is_approved = use_state(|| false);
    let framing = Rc::new(Framing::new(info, derivation, kind.layout(), store.settings()));
    let layers = use_layers(store.settings(), &place.clone().into(), &framing, *is_approved);
    use_lively_slice(&store, &framing, &layers);
    let axes = use_axes(store.settings(), place, &framing);
    let snapshot = use_snapshot(
        store.settings(),
        (place, *kind),
        &framing,
        &layers,
        layers.basis(store.settings(), &framing),
        axes,
    );
    use_effect({
        let snapshot = snapshot.clone();
        move || {
            IN_VIEW.set(Some(snapshot));
            || IN_VIEW.set(None)
        }
    });
    let scene = Scene {
        store,
        snapshot: snapshot.into(),
        layers,
        approve: assign(&is_approved, true),
        is_approved: *is_approved,
    };
    // One checksum covers an array that has no chunks, so after a failure none of it can be trusted.
    let is_shown = scene.layers.whole.error.is_none() || info.profile.chunks.is_some();
    let has_cells = !info.shape.contains(&0);
    let [own_controls, body] = if is_shown && has_cells { parts.emit(scene.clone()) } else { Default::default() };
    html! {
        <>
            if has_cells { { controls(&scene, own_controls, true) } } else { <p class="note spacer">{ "This array has no cells." }</p> }
            { scene.layers.error().map(|error| alert(place, error)) }
            { body }
            if is_shown { { figures(&scene) } }
        </>
    }
}
