//! The page: Yew components over one view state. It knows no format, and only draws what the workers send.

mod app;
mod array;
mod compare;
mod controls;
mod declared;
mod deferred;
mod dialog;
mod embed;
mod export;
mod figure;
mod header;
mod history;
mod hooks;
mod keys;
mod menu;
mod metadata;
mod names;
mod opening;
mod pane;
mod plot;
mod reload;
mod remote;
mod share;
mod shortcuts;
mod splitter;
mod state;
mod theme;
mod tree;
mod value;
mod views;
mod virtual_table;
mod welcome;

use crate::web::pool;

/// They share the first pass over a large array; any others start when they are needed.
const WARM_WORKERS: usize = 3;

pub fn start() {
    std::panic::set_hook(Box::new(own_up));
    pool().warm_up(WARM_WORKERS);
    crate::web::embedded::hold_files_of_page();
    yew::Renderer::<app::App>::new().render();
}

/// After a panic nothing on the page answers any more, which the user must not be left to find out.
fn own_up(panic: &std::panic::PanicHookInfo) {
    web_sys::console::error_1(&panic.to_string().into());
    let alert = r#"<div class="alert" role="alert">ndpeek has stopped on a fault of its own. Reload the page.</div>"#;
    let _ = gloo::utils::body().insert_adjacent_html("afterbegin", alert);
}
