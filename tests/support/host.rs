//! A static host on loopback that can be given the habits of real ones, and that logs what it is asked.
//! It speaks HTTP by hand, since some of the habits are faults that no server library would commit.

mod listings;
mod services;
pub mod tls;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use flate2::Compression;
use flate2::read::GzEncoder;
use ndpeek::source::address::{decode, encode};

use self::listings::{bucket_page, index};
pub use self::services::{Service, Wording};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habit {
    /// As `python -m http.server` and Zenodo's API.
    NoRanges,
    /// As GitHub's release assets.
    NoCors,
    /// What a browser sees of a host that exposes no headers: neither `Content-Range` nor `ETag`.
    HiddenHeaders,
    /// As GitHub Pages, which states the length of a gzipped copy.
    WrongHeadLength,
    /// As a URL signed for GET.
    RefusesHead,
    /// As Hugging Face: each request is redirected to a URL that is good for its range alone.
    SignedRedirects,
    /// Every other request gets 429.
    RateLimited,
    /// Every other response breaks off halfway.
    DropsConnections,
    /// No range is longer than 100 kB.
    CapsRanges,
    /// Ranges are of a compressed copy, as Firefox has met on GitHub Pages.
    EncodedRanges,
    /// As an object that was uploaded with `Content-Encoding: gzip`: the whole and its ranges are of the compressed copy.
    StoredGzipped,
    /// Of the headers that it sends, a browser may read only the safelisted ones.
    ExposesNothing,
    /// Bodies trickle.
    Slow,
    /// Folders have an HTML index.
    Index,
    /// Folders are listed as S3 lists them. The bucket's path is `/` or `/NAME/`.
    Bucket(&'static str),
    /// As a bucket that may not be listed, which denies the keys that it lacks.
    DeniesMissing,
    /// Sends the header by which `ndpeek FILE` marks its files.
    Local,
    /// As S3 once a signed URL has expired: everything gets 403 `AccessDenied`, with a message that says why.
    Expired,
    /// As CloudFront once a signed URL has expired: the same, with nothing to tell it from a missing key.
    DeniesAll,
    /// Everything gets 404.
    Vanished,
    /// Sends neither `ETag` nor `Last-Modified`.
    NoValidators,
    /// Takes requests and never answers them.
    Hangs,
    /// Does that to the next request only.
    IgnoresOne,
    /// Goes silent halfway through the next body.
    StallsOnce,
    /// Closes every connection without a word.
    HangsUp,
    /// Every connection breaks after a megabyte.
    DropsAfterMegabyte,
    /// As nginx's `add_header` without `always`.
    ErrorsLackCors,
    /// Everything gets 429, with headers that ask for a wait of so many seconds.
    AsksToWait(Wording, u64),
    /// Has the URLs of a well-known service, where the root is the one repository, record or bucket.
    Imitates(Service),
}

#[derive(Clone, Debug, Default)]
pub struct Logged {
    pub method: String,
    pub target: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub sent_bytes: u64,
    /// Whether the client hung up before the body's end.
    pub abandoned: bool,
}

#[derive(Clone)]
pub struct Host {
    pub origin: String,
    root: PathBuf,
    habits: Arc<Mutex<Vec<Habit>>>,
    log: Arc<Mutex<Vec<Logged>>>,
    planned: Arc<Mutex<Vec<Planned>>>,
}

/// Something to do before the request of this number is answered.
type Planned = (usize, Box<dyn FnOnce(&Host) + Send>);

pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    length: u64,
    body: Box<dyn Read>,
    allows_origins: bool,
}

impl Answer {
    fn text(status: u16, media_type: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        let headers = vec![("Content-Type", media_type.to_owned())];
        Self { status, headers, length: text.len() as u64, body: Box::new(io::Cursor::new(text)), allows_origins: true }
    }

    fn empty(status: u16) -> Self {
        Self::text(status, "text/plain", "")
    }

    fn denied(message: &str) -> Self {
        Self::text(
            403,
            "application/xml",
            format!("<Error><Code>AccessDenied</Code><Message>{message}</Message></Error>"),
        )
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

impl Host {
    pub fn serve(root: &Path, habits: &[Habit]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let habits = Arc::new(Mutex::new(habits.to_vec()));
        let host = Self { origin, root: root.to_owned(), habits, log: Arc::default(), planned: Arc::default() };
        let serving = host.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let host = serving.clone();
                thread::spawn(move || host.accept(stream));
            }
        });
        host
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.origin)
    }

    pub fn log(&self) -> Vec<Logged> {
        self.log.lock().unwrap().clone()
    }

    pub fn sent_bytes(&self) -> u64 {
        self.log().iter().map(|request| request.sent_bytes).sum()
    }

    pub fn set_habits(&self, habits: &[Habit]) {
        *self.habits.lock().unwrap() = habits.to_vec();
    }

    /// Does `action` once `count` more requests have come, before the next one is answered.
    pub fn after_requests(&self, count: usize, action: impl FnOnce(&Self) + Send + 'static) {
        self.planned.lock().unwrap().push((self.log().len() + count, Box::new(action)));
    }

    fn habits(&self) -> Vec<Habit> {
        self.habits.lock().unwrap().clone()
    }

    fn has(&self, habit: Habit) -> bool {
        self.habits().contains(&habit)
    }

    /// Whether it had the habit, which it then loses.
    fn spends(&self, habit: Habit) -> bool {
        self.habits.lock().unwrap().extract_if(.., |own| *own == habit).count() > 0
    }

    fn accept(&self, stream: TcpStream) -> Option<()> {
        let mut first = [0];
        stream.peek(&mut first).ok()?;
        if first == *b"C" { self.converse(tls::tunnel(stream)?) } else { self.converse(stream) }
    }

    fn converse(&self, mut stream: impl Read + Write) -> Option<()> {
        let mut lines = BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else { return None };
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers = lines.filter_map(header).collect();
        let request = Logged { method: method.to_owned(), target: target.to_owned(), headers, ..Logged::default() };
        let number = {
            let mut log = self.log.lock().unwrap();
            log.push(request.clone());
            log.len() - 1
        };
        for (_, action) in self.planned.lock().unwrap().extract_if(.., |(due, _)| *due <= number) {
            action(self);
        }
        let is_odd_try = self.log()[..=number].iter().filter(|other| is_same(other, &request)).count() % 2 == 1;

        if self.has(Habit::HangsUp) {
            return None;
        }
        if self.has(Habit::Hangs) || self.spends(Habit::IgnoresOne) {
            return self.hang(stream, number);
        }

        let mut answer = match is_odd_try && self.has(Habit::RateLimited) {
            true => Answer::empty(429).with("Retry-After", 0),
            false => self.answer(&request),
        };
        stream.write_all(self.head(&answer).as_bytes()).ok()?;
        let stalls = self.spends(Habit::StallsOnce);
        let breaks_off = stalls || (is_odd_try && self.has(Habit::DropsConnections));
        let mut left = if method == "HEAD" { 0 } else { answer.length / if breaks_off { 2 } else { 1 } };
        if self.has(Habit::DropsAfterMegabyte) {
            left = left.min(1 << 20);
        }
        while left > 0 {
            let mut piece = vec![0; left.min(32 << 10) as usize];
            answer.body.read_exact(&mut piece).ok()?;
            left -= piece.len() as u64;
            self.log.lock().unwrap()[number].sent_bytes += piece.len() as u64;
            if stream.write_all(&piece).is_err() {
                self.log.lock().unwrap()[number].abandoned = true;
                return None;
            }
            if self.has(Habit::Slow) {
                thread::sleep(Duration::from_millis(20));
            }
        }
        stream.flush().ok()?;
        if stalls { self.hang(stream, number) } else { Some(()) }
    }

    /// Until the client gives up.
    fn hang(&self, mut stream: impl Read, number: usize) -> Option<()> {
        let _ = stream.read(&mut [0]);
        self.log.lock().unwrap()[number].abandoned = true;
        None
    }

    fn head(&self, Answer { status, headers, length, allows_origins, .. }: &Answer) -> String {
        let mut head = format!("HTTP/1.1 {status} Status\r\nConnection: close\r\nContent-Length: {length}\r\n");
        for (name, value) in headers {
            let is_left_out = (self.has(Habit::HiddenHeaders) && matches!(*name, "Content-Range" | "ETag"))
                || (self.has(Habit::NoValidators) && *name == "ETag");
            if !is_left_out {
                head += &format!("{name}: {value}\r\n");
            }
        }
        let lacks_cors = self.has(Habit::NoCors) || (self.has(Habit::ErrorsLackCors) && *status >= 400);
        if *allows_origins && !lacks_cors {
            head += "Access-Control-Allow-Origin: *\r\n";
        }
        if !self.has(Habit::ExposesNothing) {
            head += "Access-Control-Expose-Headers: *\r\n";
        }
        head + if self.has(Habit::Local) { "X-Ndpeek-Local: 1\r\n\r\n" } else { "\r\n" }
    }

    fn answer(&self, request: &Logged) -> Answer {
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let query: HashMap<_, _> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        for habit in self.habits() {
            match habit {
                Habit::AsksToWait(wording, seconds) => return wording.refusal(seconds),
                Habit::Imitates(service) => return service.answer(self, request, path, &query),
                _ => {}
            }
        }
        self.static_answer(request, path, &query)
    }

    fn static_answer(&self, request: &Logged, path: &str, query: &HashMap<&str, &str>) -> Answer {
        let range = request.headers.get("range").map_or("", String::as_str);
        let on_disk = self.root.join(&decode(path)[1..]);
        let is_bucket = |habit: &Habit| matches!(habit, Habit::Bucket(bucket) if *bucket == path);
        match query.get("signed") {
            // A preflight, which many hosts fail.
            _ if request.method == "OPTIONS" => Answer::empty(403),
            _ if self.has(Habit::Expired) => Answer::denied("Request has expired"),
            _ if self.has(Habit::DeniesAll) => Answer::denied("Access denied"),
            _ if self.has(Habit::Vanished) => Answer::empty(404),
            _ if request.method == "HEAD" && self.has(Habit::RefusesHead) => Answer::empty(403),
            None if self.has(Habit::SignedRedirects) => {
                Answer::empty(302).with("Location", format!("{path}?signed={}", encode(range)))
            }
            Some(signed) if decode(signed) != range => Answer::empty(403),
            _ if query.contains_key("list-type") && self.habits().iter().any(is_bucket) => bucket_page(&on_disk, query),
            _ if on_disk.join("index.html").is_file() => self.file(&on_disk.join("index.html"), range, false),
            _ if on_disk.is_file() => self.file(&on_disk, range, request.method == "HEAD"),
            _ if on_disk.is_dir() && self.has(Habit::Index) && path.ends_with('/') => index(&on_disk, path),
            _ if on_disk.is_dir() && self.has(Habit::Index) => Answer::empty(301).with("Location", format!("{path}/")),
            _ if self.has(Habit::DeniesMissing) => Answer::denied("Access Denied"),
            _ => Answer::empty(404),
        }
    }

    fn file(&self, path: &Path, range: &str, is_head: bool) -> Answer {
        let mut file = File::open(path).unwrap();
        let metadata = file.metadata().unwrap();
        let modified = metadata.modified().unwrap().duration_since(UNIX_EPOCH).unwrap();
        if self.has(Habit::StoredGzipped) {
            let mut gzipped = GzEncoder::new(file, Compression::fast());
            file = tempfile::tempfile().unwrap();
            io::copy(&mut gzipped, &mut file).and_then(|_| file.rewind()).unwrap();
        }
        let size = file.metadata().unwrap().len();
        let media_types = [
            ("html", "text/html"),
            ("js", "text/javascript"),
            ("css", "text/css"),
            ("wasm", "application/wasm"),
            ("svg", "image/svg+xml"),
        ];
        let known = media_types.iter().find(|(extension, _)| path.extension().is_some_and(|found| found == *extension));
        let answer = Answer::text(200, known.map_or("application/octet-stream", |known| known.1), "")
            .with("ETag", format!("\"{}\"", modified.as_nanos()));
        let answer = if self.has(Habit::StoredGzipped) { answer.with("Content-Encoding", "gzip") } else { answer };

        let bounds = range.strip_prefix("bytes=").and_then(|range| range.split_once('-'));
        let Some((first, last)) = bounds.filter(|_| !self.has(Habit::NoRanges)) else {
            let length = if is_head && self.has(Habit::WrongHeadLength) { size / 2 } else { size };
            return Answer { length, body: Box::new(file), ..answer };
        };
        let start: u64 = first.parse().expect("a suffix range needs a preflight");
        let cap = if self.has(Habit::CapsRanges) { start + 100_000 } else { size };
        let end = last.parse().map_or(size, |last: u64| last + 1).min(size).min(cap);
        if start >= end {
            return Answer::empty(416).with("Content-Range", format!("bytes */{size}"));
        }
        file.seek(SeekFrom::Start(start)).unwrap();
        let answer = Answer { status: 206, length: end - start, body: Box::new(file), ..answer }
            .with("Content-Range", format!("bytes {start}-{}/{size}", end - 1));
        match self.has(Habit::EncodedRanges) {
            true => Answer { body: Box::new(io::repeat(0xEE)), ..answer }.with("Content-Encoding", "gzip"),
            false => answer,
        }
    }
}

fn is_same(one: &Logged, other: &Logged) -> bool {
    (&one.method, &one.target, one.headers.get("range")) == (&other.method, &other.target, other.headers.get("range"))
}
