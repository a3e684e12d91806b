//! The host as an HTTPS proxy that answers for itself, whichever site is asked for. So the command line can be given
//! the addresses of real services, and reach nothing but loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, LazyLock};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

static AUTHORITY: LazyLock<CertifiedIssuer<'static, KeyPair>> = LazyLock::new(|| {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.distinguished_name.push(DnType::CommonName, "ndpeek's tests");
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
});

/// The certificate that a client must trust.
pub fn authority_pem() -> String {
    AUTHORITY.pem()
}

/// Takes a `CONNECT` request, and gives the inside of its tunnel.
pub fn tunnel(mut stream: TcpStream) -> Option<impl Read + Write> {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let site = head.first()?.strip_prefix("CONNECT ")?.split(':').next()?;
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?;

    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([site.to_owned()]).unwrap().signed_by(&key, &AUTHORITY).unwrap();
    #[allow(deprecated, reason = "it is the provider that ndpeek links")]
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())
        .unwrap();
    Some(StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), stream))
}
