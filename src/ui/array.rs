//! What every view of an array shares: its axes' controls, its passes over the data, and its figures.

mod axes_bar;
mod colours;
mod figures;
mod framing;
mod labels;
mod layers;
mod roles;
mod side_by_side;

use std::rc::Rc;

use yew::prelude::*;

use self::axes_bar::AxesBar;
use self::colours::use_contrast;
pub use self::colours::{RangeChoice, colour_controls, range_controls, use_colouring};
use self::figures::figures;
pub use self::framing::{Framing, showing_cell};
use self::labels::use_axes;
pub use self::layers::{Layers, use_layers};
pub use self::roles::{AxisLayout, AxisRole};
pub use self::side_by_side::SideBySide;
use super::controls::{alert, button};
use super::keys;
use super::plot::IndexAxis;
use super::state::{Store, use_store};
use super::views::Selected;
use crate::analysis::{ArrayInfo, Colouring};
use crate::engine::{Place, Subject};
use crate::human;

/// All that a view needs to draw itself.
#[derive(Clone, PartialEq)]
pub struct Scene {
    pub store: Store,
    pub place: Place,
    pub framing: Rc<Framing>,
    pub layers: Layers,
    pub colouring: Option<Rc<Colouring>>,
    /// One for each axis of the array.
    pub axes: Vec<IndexAxis>,
    /// Lets costly reads go ahead. That is never in the link, or a link could start a huge download.
    pub approve: Callback<MouseEvent>,
    pub is_approved: bool,
}

impl Scene {
    pub fn subject(&self) -> Subject {
        self.place.through(self.framing.expression())
    }

    pub fn axis(&self, role: AxisRole) -> Option<IndexAxis> {
        self.framing.axis(role).map(|axis| self.axes[axis].clone())
    }

    /// Where the cell in focus is along the axis with this role, if the view holds that cell.
    pub fn focus(&self, role: AxisRole) -> Option<u64> {
        Some(self.framing.positions_of(&self.store.get(&keys::CELL)?)?[self.framing.axis(role)?])
    }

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

/// The same component serves every tab, so that the pass over the whole array goes on when the tab changes.
pub fn array_view(selected: Selected, layout: AxisLayout, body: fn(&Scene) -> Html) -> Html {
    let Some(info) = selected.description.array.clone() else { return Html::default() };
    html! { <ArrayView place={selected.place} {info} {layout} body={Callback::from(move |scene| body(&scene))} /> }
}

#[derive(PartialEq, Properties)]
struct ArrayViewProps {
    place: Place,
    info: ArrayInfo,
    layout: AxisLayout,
    body: Callback<Scene, Html>,
}

#[component]
fn ArrayView(ArrayViewProps { place, info, layout, body }: &ArrayViewProps) -> Html {
    let store = use_store();
    let is_approved = use_state(|| false);
    let framing = Rc::new(Framing::from_link(info, *layout, &store));
    let layers = use_layers(&store, &place.clone().into(), &framing, *is_approved);
    let colouring = use_colouring(&store, &framing, layers.basis(&store, &framing));
    let colouring = use_contrast(&store, &framing, &layers, colouring);
    let (axes, label_sources) = use_axes(&store, place, &framing);
    let approve = {
        let is_approved = is_approved.setter();
        Callback::from(move |_| is_approved.set(true))
    };
    let scene =
        Scene { store, place: place.clone(), framing, layers, colouring, axes, approve, is_approved: *is_approved };
    super::export::use_in_view(&scene);
    let error = scene.layers.error();
    // One checksum covers an array that has no chunks, so after a failure none of it can be trusted.
    let is_shown = scene.layers.whole.error.is_none() || info.profile.chunks.is_some();
    html! {
        <>
            { error.map(|error| alert(place, error)) }
            if info.shape.contains(&0) {
                <p class="note spacer">{ "This array has no cells." }</p>
            } else if is_shown {
                <AxesBar scene={scene.clone()} {label_sources} />
                { body.emit(scene.clone()) }
            }
            if is_shown { { figures(&scene) } }
        </>
    }
}
