//! What the page says and offers when a host goes silent, breaks off or rations its answers.

use std::fs;

use super::{save_ramp, wait_for_max};
use crate::harness::{Page, in_each_browser};
use crate::support::host::Habit::{self, *};
use crate::support::host::{Host, Wording};
use crate::support::{eventually, python};

const LENGTH: u64 = 400_000;

/// Opens a ramp on a host that takes on `habit` after so many requests.
fn open_ramp(page: &Page, requests: usize, habit: Habit) -> Host {
    save_ramp(page.files(), LENGTH);
    let host = Host::serve(page.files(), &[]);
    host.after_requests(requests, move |host| host.set_habits(&[habit]));
    page.visit(&format!("src={}&path=/ramp", host.url("ramp.npz")));
    host
}

fn assert_recovers(page: &Page) {
    wait_for_max(page, LENGTH - 1);
    page.wait_for("!document.querySelector('.host-wait, [role=alert]')");
}

/// Chromium logs each refusal as an error.
fn forgive_refusals(page: &Page) {
    assert!(page.driver.errors().iter().all(|error| error.contains("CORS")));
}

#[test]
fn an_unanswered_request_is_shown_and_sent_again() {
    let page = Page::new();
    let host = open_ramp(&page, 3, IgnoresOne);
    page.wait_for_text(".host-wait", "has not answered");
    assert_recovers(&page);
    eventually(|| host.log().iter().any(|request| request.abandoned));
}

#[test]
fn a_host_that_hangs_is_named_and_can_be_retried() {
    in_each_browser(|page| {
        let host = open_ramp(page, 0, Hangs);
        page.wait_for_text(".host-wait", &format!("{} has not answered", &host.origin["http://".len()..]));
        host.set_habits(&[]);
        page.click_on("Retry");
        assert_recovers(page);
        eventually(|| host.log()[0].abandoned);
    });
}

#[test]
fn a_lost_connection_is_not_blamed_on_cors() {
    in_each_browser(|page| {
        for (requests, cause) in [(3, "the connection was lost"), (0, "could not be reached")] {
            page.visit("");
            let host = open_ramp(page, requests, HangsUp);
            page.wait_for_text("main [role=alert]", cause);
            assert!(!page.text("main [role=alert]").contains("CORS"));
            host.set_habits(&[]);
            page.click("main [role=alert] button");
            assert_recovers(page);
        }
    });
}

#[test]
fn a_body_that_ends_early_is_told_from_one_that_was_decoded() {
    in_each_browser(|page| {
        // Half of the one would pass for a file, and the other is longer gzipped.
        fs::write(page.files().join("number.json"), "1234567890").unwrap();
        fs::write(page.files().join("tiny.json"), "98765").unwrap();
        for (habits, name, text) in [
            ([DropsConnections, NoRanges], "number.json", "1234567890"),
            ([StoredGzipped, ExposesNothing], "tiny.json", "98765"),
        ] {
            let host = Host::serve(page.files(), &habits);
            page.visit(&format!("src={}", host.url(name)));
            page.wait_for_text("main", text);
        }
    });
}

#[test]
fn a_rate_limit_is_counted_down() {
    let page = Page::new();
    let host = open_ramp(&page, 0, AsksToWait(Wording::ResetTime, 299));
    page.wait_for_text(".host-wait", "is limiting requests; going on in 2");
    let first = page.text(".host-wait");
    page.wait_until("the next second", || (page.text(".host-wait") != first).then_some(()));
    assert_eq!(host.log().len(), 1);

    page.visit("");
    page.wait_for("!document.querySelector('.host-wait')");
    let host = open_ramp(&page, 2, AsksToWait(Wording::RateLimit, 1));
    page.wait_for_text(".host-wait", "is limiting requests");
    host.set_habits(&[]);
    assert_recovers(&page);
}

#[test]
fn a_store_opens_without_waiting_where_errors_lack_cors() {
    in_each_browser(|page| {
        let code = "import numpy as np, zarr
group = zarr.open_group('store.zarr', zarr_format=2)
group.create_array('whole', data=np.arange(6), chunks=(2,)); group.create_array('gappy', data=np.arange(6), chunks=(2,))
zarr.consolidate_metadata('store.zarr')";
        python(page.files(), code);
        fs::remove_file(page.files().join("store.zarr/gappy/1")).unwrap();
        let host = Host::serve(page.files(), &[ErrorsLackCors]);
        page.visit(&format!("src={}&path=/whole", host.url("store.zarr")));
        wait_for_max(page, 5);
        // Each of the two workers finds it missing once, in three tries. Backing off takes six.
        let tries =
            host.log().into_iter().filter(|asked| asked.method == "GET" && asked.target.ends_with("/zarr.json"));
        assert!(tries.count() <= 6, "{:#?}", host.log());

        // The answer could as well be a 503, so it makes no fill values.
        page.visit(&format!("src={}&path=/gappy", host.url("store.zarr")));
        page.wait_for_text("main [role=alert]", "CORS");
        forgive_refusals(page);
    });
}

#[test]
fn figures_are_never_of_two_versions() {
    let page = Page::new();
    let code = "import numpy as np
cells = np.zeros(1_500_000, 'i8'); np.save('a.npy', cells); cells[[20_001, 1_400_001]] = 1; np.save('next.npy', cells)";
    python(page.files(), code);
    let host = Host::serve(page.files(), &[NoValidators]);
    let files = page.files().to_owned();
    host.after_requests(4, move |_| fs::rename(files.join("next.npy"), files.join("a.npy")).unwrap());
    page.visit(&format!("src={}", host.url("a.npy")));
    page.wait_for_text("main [role=alert]", "changed");
    assert_eq!(page.texts("[data-stat]"), [""; 0]);
    page.click("main [role=alert] button");
    wait_for_max(&page, 1);
}
