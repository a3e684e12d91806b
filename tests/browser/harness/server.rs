//! A plain static host on loopback, with ranges and folder indexes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use percent_encoding::percent_decode_str;

use super::escaped;

/// Each folder, after the part of a URL that leads to it.
type Mounts = Vec<(&'static str, PathBuf)>;

pub struct Server {
    pub origin: String,
    host: Arc<Host>,
}

struct Host {
    mounts: Mounts,
    sent: Mutex<Vec<(String, u64)>>,
}

impl Server {
    /// It serves until the tests end.
    pub fn start(mounts: Mounts) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Arc::new(Host { mounts, sent: Mutex::default() });
        let server = Self { origin: format!("http://{}", listener.local_addr().unwrap()), host: host.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let host = host.clone();
                // A browser hangs up on what it no longer wants, so failures are of no interest.
                thread::spawn(move || host.answer(stream));
            }
        });
        server
    }

    pub fn url_of(&self, file: &Path) -> String {
        let within = |(prefix, folder): &(&str, PathBuf)| {
            let parts: Vec<_> = file.strip_prefix(folder).ok()?.iter().map(|part| part.to_str().unwrap()).collect();
            let path = parts.iter().map(|part| escaped(part).replace("%2E", ".")).collect::<Vec<_>>().join("/");
            Some(format!("{}{prefix}{path}{}", self.origin, if file.is_dir() { "/" } else { "" }))
        };
        self.host.mounts.iter().find_map(within).expect("the file is in no served folder")
    }

    /// The path and the length of each file or range sent so far.
    pub fn sent(&self) -> Vec<(String, u64)> {
        self.host.sent.lock().unwrap().clone()
    }
}

impl Host {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let request: Vec<&str> = head.first().map(|line| line.split([' ', '?']).collect()).unwrap_or_default();
        let [method, target, ..] = request[..] else { return Ok(()) };
        let path = percent_decode_str(target).decode_utf8_lossy();
        let found = self.mounts.iter().find_map(|(prefix, folder)| Some(folder.join(path.strip_prefix(prefix)?)));
        let file = match found.filter(|file| file.exists() && !path.contains("..") && !path.contains("//")) {
            Some(folder) if folder.join("index.html").exists() => folder.join("index.html"),
            Some(folder) if folder.is_dir() => {
                let index = index(&folder)?;
                return write!(stream, "{}{index}", reply("200 OK", "Content-Type: text/html", index.len() as u64));
            }
            Some(file) => file,
            None => return stream.write_all(reply("404 Not Found", "Content-Type: text/plain", 0).as_bytes()),
        };
        let size = file.metadata()?.len();
        let (status, header, range) = match head.iter().find_map(|line| wanted_range(line, size)) {
            None => ("200 OK", format!("Content-Type: {}", media_type(&file)), 0..size),
            Some(range) if range.is_empty() => {
                ("416 Range Not Satisfiable", format!("Content-Range: bytes */{size}"), 0..0)
            }
            Some(range) => {
                ("206 Partial Content", format!("Content-Range: bytes {}-{}/{size}", range.start, range.end - 1), range)
            }
        };
        let length = range.end - range.start;
        stream.write_all(reply(status, &header, length).as_bytes())?;
        if method == "GET" {
            self.sent.lock().unwrap().push((path.into_owned(), length));
            let mut file = File::open(file)?;
            file.seek(SeekFrom::Start(range.start))?;
            io::copy(&mut file.take(length), &mut stream)?;
        }
        Ok(())
    }
}

fn reply(status: &str, header: &str, length: u64) -> String {
    format!("HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
}

fn wanted_range(header: &str, size: u64) -> Option<std::ops::Range<u64>> {
    let header = header.to_lowercase();
    Some(match header.strip_prefix("range: bytes=")?.split_once('-')? {
        ("", count) => size.saturating_sub(count.parse().ok()?)..size,
        (first, last) => first.parse().ok()?..last.parse().map_or(size, |last: u64| size.min(last + 1)),
    })
}

fn index(folder: &Path) -> io::Result<String> {
    let link = |entry: fs::DirEntry| {
        let name = escaped(&entry.file_name().to_string_lossy()) + if entry.path().is_dir() { "/" } else { "" };
        format!("<a href=\"{name}\">{name}</a>\n")
    };
    Ok(fs::read_dir(folder)?.flatten().map(link).collect())
}

fn media_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
