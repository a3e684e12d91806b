//! The rows of an (n, 2) array as points.

use yew::prelude::*;

use super::{Fit, View, long_axes};
use crate::model::{DType, Selector, Slice};
use crate::ui::array::{AxisLayout, AxisRole, Scene, array_view};
use crate::ui::controls::button;
use crate::ui::keys;
use crate::ui::plot::{ScatterPlot, Window};
use crate::ui::state::Store;

const FEWEST_DEFAULT_POINTS: u64 = 16;

pub const VIEW: View = View {
    id: "scatter",
    title: "Scatter",
    fit: |description| match (long_axes(description).as_deref(), description.array.as_ref().map(|array| &array.dtype)) {
        (Some([(FEWEST_DEFAULT_POINTS..), 2]), Some(DType::Float(_))) => Fit::Best,
        (Some([_, 2..=4] | [_, .., _, 2]), _) => Fit::Possible,
        _ => Fit::None,
    },
    render: |selected| array_view(selected, AxisLayout::Scatter, body),
};

fn body(scene: &Scene) -> Html {
    let (store, Some(coordinates)) = (&scene.store, scene.axis(AxisRole::Columns)) else { return Html::default() };
    if let Some(gate) = scene.gate("Draw the points") {
        return gate;
    }
    let columns = [0, 1.min(coordinates.span.count - 1)];
    let subjects = columns.map(|column| {
        let mut subject = scene.subject();
        subject.expression.window = Slice(vec![Selector::ALL, Selector::Index(column as i64)]);
        subject
    });
    let names = columns
        .map(|column| coordinates.label(column).unwrap_or_else(|| format!("column {}", coordinates.text(column))));
    let (window, on_zoom) = bounds(store);
    html! {
        <>
            <ScatterPlot {subjects} {names} {window} {on_zoom} />
            if window.is_some() { <div class="floating">{ button("Reset zoom", "", store.setter(|_| [keys::BOUNDS.reset()])) }</div> }
        </>
    }
}

/// What the link has in view, and the way to change that.
pub fn bounds(store: &Store) -> (Option<Window>, Callback<Option<Window>>) {
    let window = store.get(&keys::BOUNDS).and_then(|bounds| Window::try_from(bounds).ok());
    let on_zoom = store.setter(|window: Option<Window>| [keys::BOUNDS.to(window.map(Vec::from))]);
    (window.filter(|window| window.iter().all(|(low, high)| low < high)), on_zoom)
}
