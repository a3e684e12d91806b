//! `embed=1`: the selected field alone, for an iframe.

use yew::prelude::*;

use super::keys;
use super::state::State;
use crate::link;

pub fn is_embedded(state: &State) -> bool {
    state.get(&keys::EMBED).unwrap_or(false)
}

/// Leads to the same view in the whole page.
pub fn way_out(state: &State) -> Html {
    let mut pairs = state.pairs();
    pairs.retain(|(key, _)| *key != keys::EMBED.name());
    html! { <a class="way-out" href={link::format(&pairs)} target="_blank">{ "Open in ndpeek" }</a> }
}
