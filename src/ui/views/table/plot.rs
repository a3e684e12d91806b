//! One column against another, over the rows that the filters select.

use yew::prelude::*;

use super::Sheet;
use crate::ui::controls::{button, icon_button, toggle};
use crate::ui::keys;
use crate::ui::plot::ScatterView;
use crate::ui::views::scatter::on_zoom;
use crate::view::setting::Key;
use crate::view::table;

impl Sheet {
    pub(super) fn plot(&self) -> Html {
        let store = &self.store;
        let Some(points) = table::points(store.settings(), &self.place) else {
            return html! { if store.get(&keys::X).is_some() { <p class="note">{ "Now press y on the column to plot." }</p> } };
        };
        let on_zoom = on_zoom(store);
        let switch = |text, key: Key<bool>, is_on| {
            toggle(text, is_on, store.setter(move |is_on: bool| [key.to(is_on.then_some(true)), keys::BOUNDS.reset()]))
        };
        let close = [keys::X.reset(), keys::Y.reset(), keys::BOUNDS.reset(), keys::JOIN.reset(), keys::LOG_Y.reset()];
        html! {
            <div class="column-plot">
                <div class="actions">
                    if points.window.is_some() { { button("Reset zoom", "", on_zoom.reform(|_| None)) } }
                    { switch("Line", keys::JOIN, points.is_joined) }
                    { switch("Log y", keys::LOG_Y, points.is_logarithmic) }
                    { icon_button("×", "Close the plot", store.setter(move |_| close.clone())) }
                </div>
                <ScatterView {points} {on_zoom} />
            </div>
        }
    }
}
