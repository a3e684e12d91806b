//! One WebDriver session (https://www.w3.org/TR/webdriver2/).

use std::io::{self, BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;

/// Chromium writes it beside the folder of downloads.
pub const NETWORK_LOG: &str = "network.json";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Browser {
    Chromium,
    Firefox,
    /// Safari's engine, as WebKitGTK.
    WebKit,
}

pub struct Driver {
    pub browser: Browser,
    /// The driver, and any display that its browser draws on.
    processes: Vec<Child>,
    agent: Agent,
    session: String,
}

impl Driver {
    pub fn start(browser: Browser, downloads: &Path) -> Self {
        let attempt = |_| match browser {
            Browser::Chromium => launch(Command::new("chromedriver").arg("--port=0")),
            Browser::Firefox => launch(Command::new("geckodriver").args(["--port=0", "--websocket-port=0"])),
            Browser::WebKit => launch_webkit(&downloads.with_file_name("webkit")),
        };
        // A driver exits if its port is taken. chromedriver picks one that is free for IPv6, but maybe not for IPv4.
        let (processes, port) = (0..5).find_map(attempt).expect("the driver did not start");
        let capabilities = match browser {
            Browser::Chromium => chromium(downloads),
            Browser::Firefox => firefox(downloads),
            Browser::WebKit => json!({}),
        };
        let session = format!("http://127.0.0.1:{port}/session");
        let agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut driver = Self { browser, processes, agent, session };
        let started = driver.send(&driver.session, json!({ "capabilities": { "alwaysMatch": capabilities } }));
        driver.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        if browser == Browser::WebKit {
            driver.post("window/rect", json!({ "width": 1440, "height": 900 }));
        }
        driver
    }

    #[track_caller]
    pub fn post(&self, command: &str, body: Value) -> Value {
        self.send(&format!("{}/{command}", self.session), body)
    }

    /// As [`Self::post`], but `None` if an element that it names has left the page.
    #[track_caller]
    pub fn post_unless_stale(&self, command: &str, body: Value) -> Option<Value> {
        let request = self.agent.post(format!("{}/{command}", self.session)).content_type("application/json");
        match outcome(request.send(body.to_string()).unwrap()) {
            Err(failure) if failure["error"] == "stale element reference" => None,
            other => Some(other.unwrap()),
        }
    }

    /// `script` is the body of a function.
    #[track_caller]
    pub fn run(&self, script: &str, arguments: Value) -> Value {
        self.post("execute/sync", json!({ "script": script, "args": arguments }))
    }

    /// `device` is "key", "pointer" or "wheel".
    pub fn act(&self, device: &str, actions: Vec<Value>) {
        self.post("actions", json!({ "actions": [{ "type": device, "id": device, "actions": actions }] }));
    }

    /// A command of the Chrome DevTools Protocol.
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    /// Only Chromium keeps a log that WebDriver can read, so elsewhere pages collect their own errors.
    pub fn watch_for_errors(&self) {
        let script = "if (window.errorsSeen) return;
            window.errorsSeen = [];
            addEventListener('error', event => errorsSeen.push(event.message));
            addEventListener('unhandledrejection', event => errorsSeen.push(String(event.reason)));
            addEventListener('securitypolicyviolation', event => errorsSeen.push(event.violatedDirective));";
        if self.browser != Browser::Chromium {
            self.run(script, json!([]));
        }
    }

    /// The page's errors since this was last called.
    pub fn errors(&self) -> Vec<String> {
        if self.browser != Browser::Chromium {
            return serde_json::from_value(self.run("return window.errorsSeen?.splice(0) ?? []", json!([]))).unwrap();
        }
        let log = self.post("se/log", json!({ "type": "browser" }));
        // A request that fails is something for the page to handle, not a fault of the page.
        let errors = log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network");
        errors.map(|entry| entry["message"].to_string()).collect()
    }

    #[track_caller]
    fn send(&self, url: &str, body: Value) -> Value {
        answer(self.agent.post(url).content_type("application/json").send(body.to_string()).unwrap())
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
        for process in &mut self.processes {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

#[track_caller]
fn answer(response: ureq::http::Response<ureq::Body>) -> Value {
    outcome(response).unwrap_or_else(|failure| panic!("WebDriver: {}", failure["message"]))
}

fn outcome(response: ureq::http::Response<ureq::Body>) -> Result<Value, Value> {
    let succeeded = response.status().is_success();
    let mut body: Value = serde_json::from_reader(BufReader::new(response.into_body().into_reader())).unwrap();
    if succeeded { Ok(body["value"].take()) } else { Err(body["value"].take()) }
}

fn spawn(command: &mut Command) -> Child {
    let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    process.unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/setup test"))
}

/// For a driver that picks a free port, and prints a line that ends with it.
fn launch(command: &mut Command) -> Option<(Vec<Child>, u16)> {
    let mut process = spawn(command);
    let mut output = BufReader::new(process.stdout.take().unwrap());
    let announces = |line: &String| line.contains("started successfully") || line.contains("Listening on");
    let Some(line) = (&mut output).lines().map_while(Result::ok).find(announces) else {
        process.wait().unwrap();
        return None;
    };
    thread::spawn(move || io::copy(&mut output, &mut io::sink()));
    Some((vec![process], line.trim_end_matches('.').rsplit([' ', ':']).next().unwrap().parse().unwrap()))
}

/// WebKitGTK has no headless mode, so it gets a display of its own. Its driver must be told a port.
fn launch_webkit(home: &Path) -> Option<(Vec<Child>, u16)> {
    let mut screen = spawn(Command::new("Xvfb").args(["-displayfd", "1", "-screen", "0", "1600x1000x24"]));
    let display = BufReader::new(screen.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new("WebKitWebDriver");
    command.arg(format!("--port={port}")).env("DISPLAY", format!(":{display}")).env("GDK_BACKEND", "x11");
    let mut driver =
        spawn(command.envs(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, home))));
    while driver.try_wait().unwrap().is_none() {
        if TcpStream::connect(("127.0.0.1", port)).is_ok() {
            return Some((vec![driver, screen], port));
        }
        thread::sleep(Duration::from_millis(20));
    }
    screen.kill().and_then(|()| screen.wait()).unwrap();
    None
}

fn chromium(downloads: &Path) -> Value {
    let network_log = format!("--log-net-log={}", downloads.with_file_name(NETWORK_LOG).display());
    let mut arguments = vec![
        &network_log,
        "--headless",
        "--window-size=1440,900",
        "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-dev-shm-usage",
    ];
    // It cannot start its sandbox as root, as in a container.
    if downloads.metadata().unwrap().uid() == 0 {
        arguments.push("--no-sandbox");
    }
    json!({
        "goog:chromeOptions": { "args": arguments, "prefs": { "download.default_directory": downloads } },
        "goog:loggingPrefs": { "browser": "SEVERE" },
    })
}

fn firefox(downloads: &Path) -> Value {
    let preferences = json!({
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": false,
        "network.dns.disabled": true,
        // As users have it. The driver would let a page on disk read the files beside it.
        "security.fileuri.strict_origin_policy": true,
    });
    json!({ "moz:firefoxOptions": { "args": ["-headless", "--width=1440", "--height=900"], "prefs": preferences } })
}
