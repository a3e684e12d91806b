//! Who may ask the server for what.

use std::io::Cursor;

use tiny_http::{Header, Method, Request, Response, ResponseBox};

use super::files::Served;
use crate::export::share::Site;
use crate::source::address::{decode, is_loopback};
use crate::source::http::LOCAL_HEADER;

const MEDIA_TYPES: [(&str, &str); 7] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".wasm", "application/wasm"),
    (".json", "application/json"),
    (".svg", "image/svg+xml"),
    (".png", "image/png"),
];

/// The page is at `/SECRET/`, and the files that were named at `/SECRET/files/NUMBER/NAME`.
pub struct Routes {
    pub secret: String,
    pub site: Site,
    pub served: Vec<Served>,
}

impl Routes {
    pub fn respond(&self, request: Request) {
        let always = [(LOCAL_HEADER, "1"), ("referrer-policy", "no-referrer"), ("x-content-type-options", "nosniff")];
        let response = with_headers(self.answer(&request), &always).with_chunked_threshold(usize::MAX);
        // The page cancels a read by closing its connection.
        let _ = request.respond(response);
    }

    fn answer(&self, request: &Request) -> ResponseBox {
        let header = |name| Some(request.headers().iter().find(|header| header.field.equiv(name))?.value.as_str());
        // Another site can point its own name at this machine, but it cannot change the name that the browser sends.
        if !header("host").is_some_and(is_loopback) {
            return refusal(403, "ndpeek answers only to localhost, 127.0.0.1 and [::1]");
        }
        if !matches!(request.method(), Method::Get | Method::Head) {
            return with_headers(refusal(405, "ndpeek only serves files"), &[("allow", "GET, HEAD")]);
        }
        let path = decode(request.url().split('?').next().unwrap_or_default());
        let response = match path.splitn(6, '/').collect::<Vec<_>>().as_slice() {
            ["", secret, ..] if !self.is_secret(secret) => None,
            ["", _, "files", number, name, member @ ..] => {
                let served = number.parse().ok().and_then(|number: usize| self.served.get(number));
                let member = member.first().copied().unwrap_or_default();
                let is_head = *request.method() == Method::Head;
                served
                    .filter(|served| served.name() == *name)
                    .and_then(|served| served.answer(member, header("range"), is_head))
            }
            ["", _, name @ ..] if !name.is_empty() => self.site_file(&name.join("/")),
            _ => None,
        };
        response.unwrap_or_else(|| refusal(404, "there is no such file; use the whole link that ndpeek printed"))
    }

    /// Takes the same time wherever the difference lies.
    fn is_secret(&self, text: &str) -> bool {
        subtle::ConstantTimeEq::ct_eq(text.as_bytes(), self.secret.as_bytes()).into()
    }

    fn site_file(&self, name: &str) -> Option<ResponseBox> {
        let name = if name.is_empty() { "index.html" } else { name };
        let bytes = self.site.get(name)?.clone();
        let known = MEDIA_TYPES.iter().find(|(extension, _)| name.ends_with(extension));
        let media_type = known.map_or("application/octet-stream", |(_, media_type)| media_type);
        let size = bytes.len();
        let response = Response::empty(200).with_data(Cursor::new(bytes), Some(size)).boxed();
        Some(with_headers(response, &[("content-type", media_type)]))
    }
}

pub fn with_headers(response: ResponseBox, headers: &[(&str, &str)]) -> ResponseBox {
    let headers = headers.iter().filter_map(|(name, value)| Header::from_bytes(*name, *value).ok());
    headers.fold(response, Response::with_header)
}

pub fn refusal(status: u16, cause: impl ToString) -> ResponseBox {
    Response::from_string(cause.to_string()).with_status_code(status).boxed()
}
