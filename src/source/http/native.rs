//! HTTP on the command line. The client blocks, so each exchange has a thread of its own.

use std::io::{ErrorKind, Read};
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use futures_timer::Delay;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, ResponseExt};

use super::Reply;
use super::retry::Failure;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 128 << 10;
const MAX_REDIRECTS: u32 = 10;
const KEPT_CONNECTIONS: usize = 16;
const CERTIFICATE_FILE_VARIABLE: &str = "SSL_CERT_FILE";

static AGENT: LazyLock<Agent> = LazyLock::new(|| agent(trusted_roots()));

fn agent(roots: RootCerts) -> Agent {
    #[allow(deprecated, reason = "the other provider is a far larger C build, and ndpeek sends no secrets")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .http_status_as_error(false)
        .user_agent(concat!("ndpeek/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .max_idle_connections(KEPT_CONNECTIONS)
        .max_idle_connections_per_host(KEPT_CONNECTIONS)
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).root_certs(roots).build())
        .build()
        .new_agent()
}

/// The system's, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name in their place. Mozilla's are added, since a
/// bare container has none, and a file may hold only a company's own.
fn trusted_roots() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots = found.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    roots.map(|root| Certificate::from_der(root).to_owned()).into()
}

fn certificate_advice() -> String {
    match std::env::var_os(CERTIFICATE_FILE_VARIABLE) {
        Some(file) => format!("{CERTIFICATE_FILE_VARIABLE} does not vouch for it; it names {}", file.display()),
        None => format!("To trust another authority, name its certificate in {CERTIFICATE_FILE_VARIABLE}"),
    }
}

/// The work is expected to end by itself once nobody listens to it.
pub fn spawn<F: Future<Output = ()>>(work: impl FnOnce() -> F + Send + 'static) -> Result<JoinHandle<()>> {
    Ok(thread::Builder::new().spawn(|| futures::executor::block_on(work()))?)
}

pub fn sleep(duration: Duration) -> Delay {
    Delay::new(duration)
}

pub async fn send(method: &str, url: &str, range: Option<String>, timeout: Duration) -> Result<(Reply, Body), Failure> {
    let mut request = ureq::http::Request::builder().method(method).uri(url);
    if let Some(range) = range {
        request = request.header("range", range);
    }
    let invalid = |error| Failure::Final(Error::Request(format!("this is not a valid URL: {error}")));
    let request = request.body(()).map_err(invalid)?;
    let run = |max_redirects| {
        let configured = AGENT
            .configure_request(request.clone())
            .max_redirects(max_redirects)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout));
        AGENT.run(configured.build())
    };
    let response = run(MAX_REDIRECTS).or_else(|error| match error {
        // The client keeps to itself a redirect that leads nowhere, which is how S3 names a bucket's region.
        ureq::Error::Protocol(_) => {
            run(0).ok().filter(|response| !response.headers().contains_key("location")).ok_or(error)
        }
        _ => Err(error),
    });
    let response = response.map_err(failure)?;
    let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let reply = Reply::new(response.status().as_u16(), response.get_uri().to_string(), header);
    let body = response.into_body().into_reader();
    // An object store sends a file as it was uploaded, whatever is accepted. A browser would decode it too.
    let body: Box<dyn Read> = match reply.encoding().filter(|_| reply.status == 200 && method == "GET") {
        None => Box::new(body),
        Some(encoding) if encoding.eq_ignore_ascii_case("gzip") => Box::new(MultiGzDecoder::new(body)),
        Some(other) => {
            let refusal = format!("the host sends this encoded as {other}; download it first");
            return Err(Failure::Final(Error::Unsupported(refusal)));
        }
    };
    Ok((reply, Body(body)))
}

fn failure(error: ureq::Error) -> Failure {
    let tls_error = match &error {
        ureq::Error::Timeout(_) => return Failure::Timeout,
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::TimedOut => return Failure::Timeout,
        ureq::Error::Io(cause) => cause.get_ref().and_then(|cause| cause.downcast_ref()),
        ureq::Error::Rustls(cause) => Some(cause),
        _ => None,
    };
    match tls_error {
        Some(cause @ rustls::Error::InvalidCertificate(_)) => {
            Failure::Final(Error::Unreachable(format!("{cause}. {}", certificate_advice())))
        }
        _ => Failure::Connection(error.to_string()),
    }
}

pub struct Body(Box<dyn Read>);

impl Body {
    /// Whatever has arrived, so that a slow host is not taken for a silent one.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let mut chunk = vec![0; CHUNK_BYTES];
        let length = self.0.read(&mut chunk).map_err(|error| failure(error.into()))?;
        chunk.truncate(length);
        Ok((length > 0).then_some(chunk))
    }
}
