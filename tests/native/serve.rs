//! `ndpeek FILE...` serves what was named, and nothing else.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use futures::executor::block_on;
use ndpeek::format::Input;
use ndpeek::source::Address;
use tempfile::{TempDir, tempdir};

use crate::support::server::Server;
use crate::support::{Ran, ndpeek};

struct Setting {
    folder: TempDir,
    server: Server,
}

impl Setting {
    /// Serves `a b.bin` and `run/`, but not `private.txt` beside them.
    fn new() -> Self {
        let folder = tempdir().unwrap();
        let files = [
            ("site/index.html", "<!doctype html>"),
            ("a b.bin", "0123456789"),
            ("run/inner/<b>.html", "<script>"),
            ("private.txt", "private"),
        ];
        for (name, text) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        let [site, file, run] = ["site", "a b.bin", "run"].map(|name| folder.path().join(name));
        Self { server: Server::start(&site, &[&file, &run]), folder }
    }

    /// By hand, since a client would tidy the path. `~` stands for the secret. Gives the status and the whole response.
    fn ask(&self, method: &str, path: &str, headers: &str) -> (u16, String) {
        let page = Address::parse(self.server.page()).unwrap();
        let mut stream = TcpStream::connect(page.authority()).unwrap();
        let path = path.replace('~', page.path.trim_matches('/'));
        write!(stream, "{method} {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.ask("GET", path, "Host: localhost")
    }

    fn version(&self, path: &str) -> String {
        let response = self.ask("HEAD", path, "Host: localhost").1;
        response.lines().find(|line| line.starts_with("etag")).unwrap().to_owned()
    }
}

#[test]
fn the_link_is_on_loopback_and_differs_each_time() {
    let one = Setting::new();
    let other = Setting::new();
    let [page, other_page] = [&one, &other].map(|setting| Address::parse(setting.server.page()).unwrap());
    assert!(page.origin.starts_with("http://127.0.0.1:"));
    assert_eq!(page.path.len(), 34);
    assert_ne!(page.path, other_page.path);
    assert!(one.server.link.ends_with("/#src=files/0/a%2520b.bin&src=files/1/run/"), "{}", one.server.link);
    assert!(one.get("/~/").1.to_lowercase().contains("<!doctype html>"));
}

#[test]
fn a_declaration_is_served_with_the_data() {
    let setting = Setting::new();
    let [site, data, fields] = ["site", "a b.bin", "private.txt:Run"].map(|name| setting.folder.path().join(name));
    let setting = Setting { server: Server::start(&site, &[&data, Path::new("--schema"), &fields]), ..setting };
    assert!(setting.server.link.ends_with("&schema=files/1/private.txt:Run"));
    assert_eq!(setting.get("/~/files/1/private.txt").0, 200);
}

#[test]
fn ranges_are_served() {
    let setting = Setting::new();
    let ranges = [("2-4", 206, "234"), ("7-", 206, "789"), ("-2", 206, "89"), ("8-99", 206, "89"), ("10-", 416, "")];
    for (range, status, body) in ranges.into_iter().chain([("0-1,4-5", 200, "0123456789")]) {
        let (found, response) =
            setting.ask("GET", "/~/files/0/a%20b.bin", &format!("Host: localhost\r\nRange: bytes={range}"));
        assert_eq!((found, response.split_once("\r\n\r\n").unwrap().1), (status, body), "{range}");
    }
}

#[test]
fn a_range_counts_only_in_a_get_of_the_same_version() {
    let setting = Setting::new();
    let path = "/~/files/0/a%20b.bin";
    let status =
        |method, more: &str| setting.ask(method, path, &format!("Host: localhost\r\nRange: Bytes=2-4{more}")).0;
    let if_current = setting.version(path).replace("etag", "\r\nIf-Range");
    assert_eq!(
        [status("GET", &if_current), status("GET", "\r\nIf-Range: \"old\""), status("HEAD", "")],
        [206, 200, 200]
    );
}

#[test]
fn only_the_named_files_are_served() {
    let setting = Setting::new();
    let absolute = format!("/~/files/1/run/{}", setting.folder.path().join("private.txt").display());
    let paths = [
        "/",
        "/index.html",
        "/guess/files/0/a%20b.bin",
        "/~/files/0/private.txt",
        "/~/files/0/a%20b.bin/../private.txt",
        "/~/files/1/run/../private.txt",
        "/~/files/1/run/%2e%2e%2fprivate.txt",
        "/~/files/1/run/%00",
        "/~/files/2/private.txt",
        "/~/../private.txt",
        &absolute,
    ];
    for path in paths {
        assert_eq!(setting.get(path).0, 404, "{path}");
    }
    assert_eq!(setting.ask("PUT", "/~/files/0/a%20b.bin", "Host: localhost").0, 405);
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_the_folder() {
    let setting = Setting::new();
    std::os::unix::fs::symlink("../private.txt", setting.folder.path().join("run/out")).unwrap();
    std::os::unix::fs::symlink("inner/<b>.html", setting.folder.path().join("run/in")).unwrap();
    assert_eq!((setting.get("/~/files/1/run/out").0, setting.get("/~/files/1/run/in").0), (403, 200));
}

#[cfg(unix)]
#[test]
fn a_snapshot_in_the_hub_cache_reaches_its_blobs() {
    let setting = Setting::new();
    let [site, snapshot, blobs] = ["site", "snapshots/main", "blobs"].map(|name| setting.folder.path().join(name));
    fs::create_dir_all(&snapshot).unwrap();
    fs::create_dir(&blobs).unwrap();
    fs::write(blobs.join("1f"), "weights").unwrap();
    std::os::unix::fs::symlink("../../blobs/1f", snapshot.join("model")).unwrap();
    let setting = Setting { server: Server::start(&site, &[&snapshot]), ..setting };
    assert!(setting.get("/~/files/0/main/model").1.ends_with("weights"));
}

#[test]
fn only_loopback_names_are_answered_on_any_port() {
    let setting = Setting::new();
    let status = |host| setting.ask("GET", "/~/", &format!("Host: {host}")).0;
    assert_eq!(["localhost:9", "LOCALHOST", "127.0.0.1:8080", "[::1]:1", "[::1]"].map(status), [200; 5]);
    assert_eq!(
        ["example.org", "localhost.example.org:80", "127.0.0.1.example.org", "localhost:x", ""].map(status),
        [403; 5]
    );
}

#[test]
fn names_and_files_never_become_markup() {
    let setting = Setting::new();
    assert!(!setting.get("/~/files/1/run/inner/").1.contains("<b>"));
    assert!(setting.get("/~/files/1/run/inner/%3Cb%3E.html").1.contains("application/octet-stream"));
    fs::write(setting.folder.path().join("run/x\r\nSet-Cookie: a"), "").unwrap();
    for path in ["", "x%0D%0ASet-Cookie:%20a", "absent%0D%0ASet-Cookie:%20a"] {
        assert!(!setting.get(&format!("/~/files/1/run/{path}")).1.contains("Set-Cookie:"), "{path}");
    }
}

#[test]
fn the_version_follows_a_rewrite_at_any_depth() {
    let setting = Setting::new();
    for (path, file) in [("/~/files/0/a%20b.bin", "a b.bin"), ("/~/files/1/run/", "run/inner/<b>.html")] {
        let before = setting.version(path);
        assert_eq!(setting.version(path), before);
        fs::write(setting.folder.path().join(file), "rewritten with more").unwrap();
        crate::support::eventually(|| setting.version(path) != before);
    }
}

#[test]
fn served_files_are_not_remote() {
    let setting = Setting::new();
    fs::write(setting.folder.path().join("run/large"), vec![7; 1 << 20]).unwrap();
    block_on(async {
        let url = format!("{}files/1/run/", setting.server.page());
        let Input::Folder(folder) = Input::from_url(&url).await.unwrap() else { panic!("not a folder") };
        assert_eq!(folder.list().await.unwrap().len(), 2);
        let source = folder.require("large").await.unwrap().source;
        assert_eq!(source.read_whole("it").await.unwrap(), vec![7; 1 << 20]);
        assert!(!folder.is_remote() && !source.access().remote);
        assert_eq!(ndpeek::source::http::fetched_bytes(), 0);
    });
}

#[test]
fn a_missing_file_or_a_taken_port_is_refused() {
    assert!(ndpeek(&[&"--no-open", &Path::new("absent.npz")]).refusal().contains("absent.npz"));
    let setting = Setting::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ndpeek"));
    command.args(["--no-open", "--port", &port]).env("NDPEEK_SITE", setting.folder.path().join("site"));
    assert!(Ran::of(&mut command).refusal().contains(&format!("port {port}")));
}
