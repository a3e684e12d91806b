//! The page's parts for files on other hosts: the box for a URL, the count of what has been downloaded, and what
//! to do when a host is slow or fails.

use gloo::timers::callback::Interval;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::button;
use super::state::{Action, use_store};
use crate::container::web::{data_address, download_url};
use crate::engine::jobs::Supersede;
use crate::engine::{Document, Location};
use crate::source::http::WaitCause;
use crate::web::pool;
use crate::{Error, human};

const COUNT_INTERVAL_MS: u32 = 250;

#[component]
pub fn UrlBox() -> Html {
    let store = use_store();
    let input = use_node_ref();
    let onsubmit = Callback::from({
        let input = input.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            let Some(input) = input.cast::<HtmlInputElement>() else { return };
            let text = input.value();
            // A browser's address bar hides the scheme, so people leave it out.
            let url = if text.contains("://") { text } else { format!("https://{}", text.trim()) };
            input.set_value("");
            // An address such as s3://… is kept, being shorter and better known than its URL.
            let rewritten = data_address(&url).ok().filter(|_| url.trim_start().starts_with("http"));
            let url = rewritten.map_or_else(|| url.trim().to_owned(), |address| address.to_string());
            store.dispatch(Action::Open(vec![Location::Url(url)]));
        }
    });
    html! {
        <form class="url-box" {onsubmit}>
            <input
                ref={input} type="text" inputmode="url" required=true spellcheck="false" autocapitalize="off"
                aria-label="URL of a file or folder" placeholder="Paste a URL"
            />
            <button>{ "Open URL" }</button>
        </form>
    }
}

#[component]
pub fn Fetched() -> Html {
    let bytes = use_state_eq(|| pool().fetched_bytes());
    let setter = bytes.setter();
    use_memo((), |()| Interval::new(COUNT_INTERVAL_MS, move || setter.set(pool().fetched_bytes())));
    html! {
        if *bytes > 0 {
            <span class="fetched" data-fetched={bytes.to_string()} title="Downloaded from URLs since this page was loaded">
                { format!("{} fetched", human::bytes(*bytes)) }
            </span>
        }
    }
}

/// Says why nothing is moving, whichever part of the page is held up.
#[component]
pub fn HostWait() -> Html {
    let store = use_store();
    let wait = use_state_eq(|| None);
    let setter = wait.setter();
    use_memo((), |()| pool().on_wait(move |wait| setter.set(wait)));
    let Some(wait) = &*wait else { return Html::default() };
    let mut locations: Vec<Location> = store.documents().into_iter().map(|document| document.location).collect();
    locations.retain(|location| matches!(location, Location::Url(_)));
    html! {
        <p class="host-wait" role="status">
            <span>{ wait.to_string() }</span>
            if wait.cause != WaitCause::RateLimit { <Retry {locations} /> }
        </p>
    }
}

/// What the user can do about an error.
pub fn remedies(location: &Location, error: &Error) -> Html {
    let retry = html! { <>{ " " }<Retry locations={vec![location.clone()]} /></> };
    let Location::Url(url) = location else { return if error.is_missing_part() { retry } else { Html::default() } };
    let may_pass = !error.is_about_one_item() && *error.cause() != Error::Expired;
    html! {
        <>
            { matches!(error.cause(), Error::Unreachable(_)).then(|| download_offer(url)).flatten() }
            if may_pass { { retry } }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct RetryProps {
    locations: Vec<Location>,
}

/// Reads the files afresh, since what was learnt from a failing host cannot be trusted. The view stays.
#[component]
fn Retry(RetryProps { locations }: &RetryProps) -> Html {
    let store = use_store();
    let mut documents = store.documents();
    documents.retain(|document| locations.contains(&document.location));
    let retry = move |_| {
        for document in &documents {
            store.dispatch(Action::Reload(document.location.clone()));
            // This also ends the old requests, which would hold on to the browser's few connections to the host.
            let job = Supersede(Document { revision: document.revision + 1, ..document.clone() });
            wasm_bindgen_futures::spawn_local(async move {
                for worker in pool().started() {
                    let _ = pool().run_quietly_on(worker, &job).await;
                }
            });
        }
    };
    button("Retry", "Read the file again", retry.into())
}

/// A browser will download a file that it does not let the page read.
fn download_offer(url: &str) -> Option<Html> {
    let file = download_url(url)?;
    let is_mixed =
        gloo::utils::window().location().protocol().is_ok_and(|scheme| scheme == "https:") && file.starts_with("http:");
    let lead = if is_mixed { ". A browser also keeps an https page from reading http URLs. " } else { ". " };
    Some(html! { <>{ lead }<a href={file} target="_blank" rel="noreferrer">{ "Download the file" }</a></> })
}
