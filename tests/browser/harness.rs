//! A page in a browser of its own, and what a user can do with it. An error on the page fails the test.
//! Elements are named by CSS selectors, and each method waits for its element to appear.

mod driver;
mod files;
mod pointer;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
pub use ndpeek::source::address::encode as escaped;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::driver::Browser;
use self::driver::{Driver, NETWORK_LOG};
use crate::support::host::{Habit, Host};
use crate::support::{fixture, in_project};

const PATIENCE: Duration = Duration::from_secs(120);
const FILE_INPUT: &str = "input[type=file]:not([webkitdirectory])";
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

/// WebDriver's codes for keys, for [`Page::press`] and [`Page::fill`].
pub mod key {
    pub const ENTER: &str = "\u{e007}";
    pub const ESCAPE: &str = "\u{e00c}";
    pub const SHIFT: &str = "\u{e008}";
    pub const CONTROL: &str = "\u{e009}";
    pub const PAGE_DOWN: &str = "\u{e00f}";
    pub const END: &str = "\u{e010}";
    pub const LEFT: &str = "\u{e012}";
    pub const RIGHT: &str = "\u{e014}";
    pub const DOWN: &str = "\u{e015}";
}

pub struct Page {
    pub driver: Driver,
    /// Serves the site, the fixtures and [`Self::files`].
    pub host: Host,
    files: PathBuf,
    root: TempDir,
}

pub fn site() -> PathBuf {
    std::env::var_os("NDPEEK_SITE").map_or_else(|| in_project("dist"), PathBuf::from)
}

/// Runs a test of a main flow in Chromium, in Firefox and, on Linux, in WebKit. `BROWSERS=webkit` narrows that.
pub fn in_each_browser(test: impl Fn(&Page)) {
    let wanted = std::env::var("BROWSERS").ok();
    for browser in [Browser::Chromium, Browser::Firefox, Browser::WebKit] {
        let name = format!("{browser:?}").to_lowercase();
        let is_available = browser != Browser::WebKit || cfg!(target_os = "linux");
        if is_available && wanted.as_ref().is_none_or(|wanted| wanted.contains(&name)) {
            println!("in {browser:?}");
            test(&Page::in_browser(browser));
        }
    }
}

impl Page {
    /// The empty page, in Chromium.
    pub fn new() -> Self {
        Self::in_browser(Browser::Chromium)
    }

    pub fn in_browser(browser: Browser) -> Self {
        let site = site();
        assert!(site.join("index.html").exists(), "there is no site in {}; run make build", site.display());
        let root = TempDir::new().unwrap();
        ["any", "files", "downloads"].iter().for_each(|folder| fs::create_dir(root.path().join(folder)).unwrap());
        // Under a sub-path, as on most static hosts.
        symlink(site.canonicalize().unwrap(), root.path().join("any/where")).unwrap();
        symlink(fixture(""), root.path().join("fixtures")).unwrap();
        let driver = Driver::start(browser, &root.path().join("downloads"));
        let page =
            Self { driver, host: Host::serve(root.path(), &[Habit::Index]), files: root.path().join("files"), root };
        page.visit("");
        page
    }

    /// A folder for the test's own files, which [`Self::url_of`] can then link to.
    pub fn files(&self) -> &Path {
        &self.files
    }

    /// Where a fixture, or something in [`Self::files`], is served.
    pub fn url_of(&self, file: &Path) -> String {
        let among_fixtures = file.strip_prefix(fixture("")).map(|name| Path::new("fixtures").join(name));
        let served = among_fixtures.unwrap_or_else(|_| file.strip_prefix(self.root.path()).unwrap().to_owned());
        let parts: Vec<String> = served.iter().map(|part| escaped(part.to_str().unwrap())).collect();
        self.host.url(&parts.join("/")) + if file.is_dir() { "/" } else { "" }
    }

    /// Follows a link to the viewer. `state` is what comes after the `#`; the page is not loaded again.
    pub fn visit(&self, state: &str) {
        self.go_to(&format!("{}/any/where/#{state}", self.host.origin));
        self.element(FILE_INPUT);
    }

    pub fn go_to(&self, url: &str) {
        self.driver.post("url", json!({ "url": url }));
        self.watch();
    }

    /// Opens a field by link, and waits until it has settled. `view` is more of the link, such as "&view=line".
    pub fn open(&self, file: &Path, path: &str, view: &str) {
        self.visit(&format!("src={}&path={}{view}", escaped(&self.url_of(file)), escaped(path)));
        self.settle_on(path);
    }

    /// What comes after the `#`, once the page has written there what was last done.
    pub fn state(&self) -> String {
        // It waits up to 200 ms to do so, and timers fire in their order however busy the machine is.
        let written =
            "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(location.hash.slice(1)), 210)))";
        self.eval(written).as_str().unwrap().to_owned()
    }

    pub fn back(&self) {
        self.state();
        self.driver.post("back", json!({}));
    }

    pub fn reload(&self) {
        self.state();
        self.driver.post("refresh", json!({}));
        self.watch();
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    pub fn eval(&self, expression: &str) -> Value {
        self.driver.run(&format!("return ({expression})"), json!([]))
    }

    /// The first truthy value of a JavaScript expression.
    #[track_caller]
    pub fn wait_for(&self, expression: &str) -> Value {
        let truthy = || Some(self.eval(&format!("({expression}) || null"))).filter(|value| !value.is_null());
        self.wait_until(expression, truthy)
    }

    #[track_caller]
    pub fn wait_until<T>(&self, what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            match attempt() {
                Some(found) => return found,
                None => thread::sleep(Duration::from_millis(20) + start.elapsed() / 10),
            }
        }
        let shown = self.eval("document.body.innerText");
        let errors = self.driver.errors();
        panic!("gave up waiting for {what}\nerrors: {errors:?}\nthe page says: {shown}")
    }

    /// Waits until the picture and the figures of whatever is selected are final.
    #[track_caller]
    pub fn settle(&self) {
        // What was last done needs a frame to make the page busy.
        self.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
        self.element("main[aria-busy=false]");
    }

    #[track_caller]
    pub fn settle_on(&self, path: &str) {
        self.wait_for(&format!("document.querySelector('main')?.dataset.path === {}", json!(path)));
        self.settle();
    }

    #[track_caller]
    pub fn element(&self, selector: &str) -> Value {
        self.wait_for(&format!("document.querySelector({})", json!(selector)))
    }

    /// The visible control whose label or text is `name`, or else begins with it.
    #[track_caller]
    pub fn control(&self, name: &str) -> Value {
        let finder = "name => {
            const all = [...document.querySelectorAll('button, a, input, select, textarea, summary, [role]')]
                .filter(control => control.checkVisibility() && !control.matches('[role]:has(button, [role=treeitem])'));
            const label = control => (control.ariaLabel ?? (control.labels?.[0] ?? control).innerText).trim();
            return all.find(control => label(control) === name) ?? all.find(control => label(control).startsWith(name));
        }";
        self.wait_for(&format!("({finder})({})", json!(name)))
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_found(|| self.element(selector));
    }

    /// Clicks the [`Self::control`] of that name.
    #[track_caller]
    pub fn click_on(&self, name: &str) {
        self.click_found(|| self.control(name));
    }

    /// Types over what the [`Self::control`] of that name holds. In a `select`, this picks the option.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        self.run_on(|| self.control(name), "element.focus(); element.select?.()");
        text.chars().for_each(|key| self.press(&[&key.to_string()]));
    }

    /// Holds the keys down together, then lets go.
    pub fn press(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| json!({ "type": "keyDown", "value": key }));
        let up = keys.iter().rev().map(|key| json!({ "type": "keyUp", "value": key }));
        self.driver.act("key", down.chain(up).collect());
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.element(selector);
        self.texts(selector).into_iter().next().unwrap_or_default()
    }

    /// Of every match at this moment.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts =
            format!("[...document.querySelectorAll({})].map(e => e.innerText ?? e.textContent)", json!(selector));
        serde_json::from_value(self.eval(&texts)).unwrap()
    }

    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, part: &str) {
        let found = || self.texts(selector).into_iter().find(|text| text.contains(part));
        self.wait_until(&format!("{part:?} in {selector}"), found);
    }

    #[track_caller]
    pub fn attribute(&self, selector: &str, name: &str) -> Option<String> {
        let value = self.run_on(|| self.element(selector), &format!("return element.getAttribute({})", json!(name)));
        value.as_str().map(str::to_owned)
    }

    /// The JSON text of one of the selected array's statistics.
    #[track_caller]
    pub fn stat(&self, name: &str) -> String {
        self.attribute(&format!("main [data-stat={name}]"), "data-value").unwrap()
    }

    /// The red, green, blue and alpha of a canvas, at shares of its width and height.
    #[track_caller]
    pub fn pixel(&self, selector: &str, [x, y]: [f64; 2]) -> [u8; 4] {
        let script = format!(
            "return [...element.getContext('2d').getImageData({x} * element.width, {y} * element.height, 1, 1).data]"
        );
        serde_json::from_value(self.run_on(|| self.element(selector), &script)).unwrap()
    }

    /// Every pixel of a canvas, row by row.
    #[track_caller]
    pub fn pixels(&self, selector: &str) -> Vec<[u8; 4]> {
        let script = "return new Uint8Array(element.getContext('2d').getImageData(0, 0, element.width, element.height).data).toBase64()";
        decoded(&self.run_on(|| self.element(selector), script)).as_chunks().0.to_vec()
    }

    /// What `action` puts on the clipboard, read back by pasting it.
    pub fn copied_by(&self, action: impl FnOnce()) -> String {
        action();
        self.eval("void (document.querySelector('dialog[open]') ?? document.body).append(window.pad = document.createElement('textarea'))");
        let text = self.wait_until("the clipboard", || {
            self.eval("void (pad.focus(), pad.select())");
            self.press(&[key::CONTROL, "v"]);
            self.eval("pad.value || null").as_str().map(str::to_owned)
        });
        self.eval("pad.remove()");
        text
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.driver.post("window/rect", json!({ "width": width, "height": height }));
    }

    /// Every origin that a page or its workers have tried to reach, from Chromium's own log.
    pub fn contacts(&self) -> BTreeSet<String> {
        // The log is written in batches, so a last request shows when it has caught up.
        let log = self.wait_until("the network log", || {
            self.go_to(&self.host.url("end-of-log"));
            fs::read_to_string(self.root.path().join(NETWORK_LOG)).ok().filter(|log| log.contains("end-of-log"))
        });
        let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).ok());
        let origin = |event: Value| {
            // The browser's own requests have no origin.
            event["params"]["initiator"].as_str().filter(|initiator| *initiator != "not an origin")?;
            Some(ndpeek::source::Address::parse(event["params"]["url"].as_str()?).ok()?.origin)
        };
        events.filter_map(origin).collect()
    }

    /// For a page that has just loaded.
    fn watch(&self) {
        self.driver.watch_for_errors();
        self.catch_downloads();
    }

    /// The page may redraw an element between its being found and clicked.
    #[track_caller]
    fn click_found(&self, find: impl Fn() -> Value) {
        let command = || format!("element/{}/click", find()[ELEMENT_KEY].as_str().unwrap());
        self.wait_until("a click to land", || self.driver.post_unless_stale(&command(), json!({})));
    }

    /// Runs the body of a function on `element`, which is found again if the page has redrawn it meanwhile.
    #[track_caller]
    pub fn run_on(&self, find: impl Fn() -> Value, script: &str) -> Value {
        let script = format!("const [element] = arguments; {script}");
        let run = || self.driver.post_unless_stale("execute/sync", json!({ "script": script, "args": [find()] }));
        self.wait_until("an element to stay", run)
    }

    fn on(&self, element: &Value, command: &str, body: Value) {
        self.driver.post(&format!("element/{}/{command}", element[ELEMENT_KEY].as_str().unwrap()), body);
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if !thread::panicking() {
            assert_eq!(self.driver.errors(), [""; 0], "the page had errors");
        }
    }
}

fn decoded(base64: &Value) -> Vec<u8> {
    base64::prelude::BASE64_STANDARD.decode(base64.as_str().unwrap()).unwrap()
}
