//! The bar across the top.

use yew::prelude::*;

use super::compare::compare_button;
use super::controls::icon_button;
use super::opening::FilePicker;
use super::remote::{Fetched, UrlBox};
use super::share::Share;
use super::shortcuts::Shortcuts;
use super::state::use_store;
use super::theme;

#[component]
pub fn Header() -> Html {
    let store = use_store();
    let has_files = store.document().is_some();
    let compare = compare_button(&store).unwrap_or_default();
    let toggle_theme = Callback::from(move |_| theme::toggle(&store));
    html! {
        <header class="header">
            <a class="brand" href="#" title="Close everything">
                <span class="logo" aria-hidden="true" /><span>{ "ndpeek" }</span>
            </a>
            <FilePicker text="Open" />
            <FilePicker text="Open folder" takes_folder=true />
            if has_files { <UrlBox /> }
            <span class="spacer" />
            <Fetched />
            { compare }
            <Share />
            { icon_button("◐", "Switch between light and dark", toggle_theme) }
            <Shortcuts />
        </header>
    }
}
