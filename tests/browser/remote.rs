//! Files on other hosts, and under `ndpeek FILE`.

mod faults;

use std::fs;
use std::path::Path;

use crate::harness::{Page, escaped, in_each_browser, key, site};
use crate::support::host::Habit::{self, *};
use crate::support::host::{Host, Logged, Service};
use crate::support::server::Server;
use crate::support::{eventually, python};

fn save_ramp(folder: &Path, length: u64) {
    python(folder, &format!("import numpy as np; np.savez('ramp.npz', first=np.zeros(9), ramp=np.arange({length}))"));
}

fn wait_for_max(page: &Page, max: u64) {
    page.element(&format!("main[aria-busy=false] [data-stat=max][data-value='{max}']"));
}

fn fetched_bytes(page: &Page) -> u64 {
    page.attribute("[data-fetched]", "data-fetched").unwrap().parse().unwrap()
}

#[test]
fn every_host_is_read_without_a_preflight_or_credentials() {
    let hosts: [&[Habit]; 10] = [
        &[],
        &[NoRanges],
        &[HiddenHeaders, WrongHeadLength],
        &[HiddenHeaders, RefusesHead],
        &[SignedRedirects],
        &[RateLimited],
        &[DropsConnections],
        &[ExposesNothing],
        &[StoredGzipped],
        &[StoredGzipped, ExposesNothing],
    ];
    in_each_browser(|page| {
        // Cookies go by host name alone, so this one is for every host here.
        page.eval("document.cookie = 'session=private; path=/'");
        for (length, habits) in (100_000..).zip(hosts) {
            save_ramp(page.files(), length);
            let host = Host::serve(page.files(), habits);
            page.visit(&format!("src={}&path=/ramp", host.url("ramp.npz")));
            wait_for_max(page, length - 1);
            for request in host.log() {
                assert_ne!(request.method, "OPTIONS");
                assert!(
                    !request.headers.contains_key("cookie") && !request.headers.contains_key("referer"),
                    "{request:?}"
                );
            }
        }
    });
}

#[test]
fn repositories_records_and_buckets_are_listed() {
    let page = Page::new();
    let code = "import numpy as np, safetensors.numpy, json, os, zarr
zarr.create_array('store.zarr', data=np.arange(7)); os.mkdir('sharded'); np.save('last.npy', np.arange(9))
safetensors.numpy.save_file({'w': np.arange(8)}, 'sharded/one.safetensors')
json.dump({'weight_map': {'w': 'one.safetensors'}}, open('sharded/model.safetensors.index.json', 'w'))";
    python(page.files(), code);
    for (service, top, query) in [
        (Service::HuggingFace, "org/name/resolve/main/", ""),
        (Service::Zenodo, "api/records/12/files/", ""),
        (Service::Google, "storage/v1/b/bucket/o/", "?alt=media"),
    ] {
        let host = Host::serve(page.files(), &[Imitates(service)]);
        for (inner, path, max) in [("", "/sharded/w", 7), ("store.zarr", "", 6), ("", "/last.npy", 8)] {
            page.visit(&format!("src={}&path={path}", escaped(&host.url(&format!("{top}{inner}{query}")))));
            wait_for_max(&page, max);
        }
        page.wait_for_text("[role=treeitem]", "store.zarr");
    }
}

#[test]
fn a_pasted_url_opens_and_its_bytes_are_counted() {
    let page = Page::new();
    save_ramp(page.files(), 2_000_000);
    let host = Host::serve(page.files(), &[]);
    page.fill("URL of a file", &format!("{}{}", host.url("ramp.npz"), key::ENTER));
    page.wait_for_text("[role=treeitem]", "first");
    page.visit(&format!("src={}&path=/ramp", host.url("ramp.npz")));
    wait_for_max(&page, 1_999_999);
    eventually(|| (16_000_000..=host.sent_bytes()).contains(&fetched_bytes(&page)));
}

#[test]
fn a_refused_fetch_names_cors_and_offers_the_download() {
    in_each_browser(|page| {
        let host = Host::serve(page.files(), &[NoCors]);
        page.visit(&format!("src={}", host.url("ramp.npz")));
        page.wait_for_text("main [role=alert]", "CORS");
        assert_eq!(page.attribute("main [role=alert] a", "href").unwrap(), host.url("ramp.npz"));
        page.visit(&format!("src={}", escaped("javascript:alert(1)")));
        page.wait_for_text("main [role=alert]", "must begin with http");
        assert_eq!(page.texts("[role=alert] a"), [""; 0]);
        // Chromium logs each refusal as an error.
        assert!(page.driver.errors().iter().all(|error| error.contains("CORS")));
    });
}

#[test]
fn a_large_remote_array_waits_for_a_click_but_a_served_one_does_not() {
    let page = Page::new();
    python(
        page.files(),
        "import numpy as np; np.lib.format.open_memmap('stack.npy', 'w+', 'u4', (400, 256, 256))[-1] = 7",
    );
    let host = Host::serve(page.files(), &[]);
    page.visit(&format!("src={}", host.url("stack.npy")));
    page.element("main[aria-busy=false] canvas");
    assert!(host.sent_bytes() <= 2 << 20, "{} bytes", host.sent_bytes());
    assert_eq!(page.texts("[data-stat]"), [""; 0]);
    page.eval(
        "[...document.querySelectorAll('main button')].find(button => button.innerText.includes('105 MB')).click()",
    );
    wait_for_max(&page, 7);

    let server = Server::start(&site(), &[&page.files().join("stack.npy")]);
    page.go_to(&server.link);
    wait_for_max(&page, 7);
    assert_eq!(page.texts("[data-fetched]"), [""; 0]);
}

#[test]
fn a_small_field_of_a_large_archive_costs_little() {
    let page = Page::new();
    python(page.files(), "import large_archives; large_archives.write()");
    for file in ["large.npz", "large.zanj"] {
        let offset =
            format!("import zipfile; print(zipfile.ZipFile('{file}').getinfo('layer500.weight.npy').header_offset)");
        let offset: u64 = python(page.files(), &offset).trim().parse().unwrap();
        let host = Host::serve(page.files(), &[]);
        page.visit(&format!("src={}&path=/layer500.weight", host.url(file)));
        eventually(|| !host.log().is_empty());
        wait_for_max(&page, 299);
        // Once the field is shown, the tree goes on to look at the other rows in view.
        let holds_field = |request: &Logged| {
            let (first, last) = request.headers["range"]["bytes=".len()..].split_once('-').unwrap();
            (first.parse().unwrap()..=last.parse().unwrap()).contains(&offset)
        };
        let log = host.log();
        let needed = &log[..=log.iter().position(holds_field).unwrap()];
        let bytes: u64 = needed.iter().map(|request| request.sent_bytes).sum();
        assert!(needed.len() <= 6 && bytes <= 1 << 20, "{file}: {needed:#?}");
    }
}

#[test]
fn the_view_follows_a_rewritten_file_and_outlasts_a_half_written_one() {
    in_each_browser(|page| {
        let file = page.files().join("ramp.npz");
        // Below and above the size up to which the page holds a served file whole.
        for length in [20_000, 2_200_000] {
            save_ramp(page.files(), length);
            let server = Server::start(&site(), &[&file]);
            page.go_to(&format!("{}&path=/ramp&meta=0", server.link));
            wait_for_max(page, length - 1);
            let view = page.state();

            let whole = fs::read(&file).unwrap();
            fs::write(&file, &whole[..whole.len() / 2]).unwrap();
            page.wait_for_text(".caution", "does not open yet");
            wait_for_max(page, length - 1);
            assert_eq!(page.texts("[role=alert]"), [""; 0]);

            save_ramp(page.files(), length + 1);
            wait_for_max(page, length);
            page.wait_for("!document.querySelector('.caution')");
            assert_eq!(page.state(), view);
            fs::remove_file(&file).unwrap();
            page.wait_for_text(".caution", "ramp.npz has been deleted");
            drop(server);
            page.wait_for_text(".caution", "stopped serving");
        }
    });
}

#[test]
fn an_embedded_view_has_no_chrome() {
    let page = Page::new();
    save_ramp(page.files(), 50);
    page.go_to(&format!("{}/any/where/#src=../../files/ramp.npz&path=/ramp&embed=1", page.host.origin));
    wait_for_max(&page, 49);
    assert_eq!(page.texts("header, [role=tree], .metadata"), [""; 0]);
    assert!(page.attribute(".way-out", "href").unwrap().ends_with("ramp.npz&path=/ramp"));
}
