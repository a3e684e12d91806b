//! Two axes as a picture: a heatmap in a colour map, or an image in its own colours.

use yew::prelude::*;

use super::{View, of_array};
use crate::ui::array::{Scene, colour_menu};
use crate::ui::controls::button;
use crate::ui::keys;
use crate::ui::plot::PlaneView;
use crate::view::plot::Window;

pub const HEATMAP: View = of_array!(Heatmap, controls, |scene| picture(scene, "", true));
pub const IMAGE: View = of_array!(Image, controls, |scene| picture(scene, "", true));

fn controls(scene: &Scene) -> Html {
    let store = &scene.store;
    let is_zoomed = store.get(&keys::ZOOM).is_some();
    html! {
        <>
            { colour_menu(scene) }
            if is_zoomed { { button("Reset zoom", "", store.setter(|_| [keys::ZOOM.reset()])) } }
            if let Some(bytes) = scene.layers.view_cost {
                { scene.offer("Draw this view", bytes) }
            } else if scene.gate("").is_some() && !is_zoomed {
                <span class="aside">{ "This is one corner. Drag or zoom for more." }</span>
            }
        </>
    }
}

pub fn picture(scene: &Scene, caption: &'static str, has_key: bool) -> Html {
    let Some(plane) = scene.plane() else { return Html::default() };
    let everything = plane.axes.each_ref().map(|axis| (0.0, axis.span.count as f64));
    // With no overview the default is a corner, so showing everything has to be said.
    let has_overview = scene.gate("").is_none();
    let on_zoom = scene.store.setter(move |window: Option<Window>| {
        [keys::ZOOM.to(window.or((!has_overview).then_some(everything)).map(|[x, y]| vec![y, x]))]
    });
    let has_key = has_key && plane.paint.as_ref().is_none_or(|paint| !paint.has_channels && !paint.fits_each_tile);
    html! { <PlaneView {plane} framing={scene.framing.clone()} {on_zoom} {caption} {has_key} /> }
}
