//! `ndpeek FILE...`

mod files;
mod routes;

use std::env;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use clap::ValueHint;

use self::files::Served;
use self::routes::Routes;
use super::published::Published;
use super::{Outcome, site, terminal};
use crate::engine::Schema;
use crate::source::Address;
use crate::source::address::encode;
use crate::{Error, Result, link};

#[derive(clap::Args)]
#[group(skip)]
pub struct ServeArgs {
    /// Files, folders or URLs to show in the browser
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    files: Vec<String>,
    /// Check them against this class of a Python file
    #[arg(long, value_name = "DECL.py:Class", value_hint = ValueHint::FilePath)]
    schema: Option<String>,
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

impl ServeArgs {
    pub fn run(self) -> Result<Outcome> {
        let mut served = Vec::new();
        let mut view = link::Pairs::new();
        for file in &self.files {
            view.push((link::key::SRC.to_owned(), source(file, &mut served).map_err(|error| error.within(file))?));
        }
        if let Some(schema) = &self.schema {
            let file = Schema::split(schema).0;
            let source = source(file, &mut served).map_err(|error| error.within(file))?;
            view.push((link::key::SCHEMA.to_owned(), source + &schema[file.len()..]));
        }
        let routes = Routes { secret: secret()?, site: site::load()?, served };
        let listener = listen(self.port).map_err(|error| Error::from(error).within(format!("port {}", self.port)))?;
        let port = listener.local_addr()?.port();
        let server = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;

        let link = format!("http://127.0.0.1:{port}/{}/{}", routes.secret, link::format(&view));
        terminal::print(&link)?;
        self.lead_to(&link, port);
        std::thread::scope(|scope| {
            for request in server.incoming_requests() {
                scope.spawn(|| routes.respond(request));
            }
        });
        Err(Error::Io("the server stopped accepting connections".to_owned()))
    }

    fn lead_to(&self, link: &str, port: u16) {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_elsewhere = is_set("SSH_CONNECTION") && !is_set("DISPLAY");
        if io::stderr().is_terminal() {
            if is_elsewhere {
                eprintln!("To reach it from your own machine: ssh -L {port}:127.0.0.1:{port} THIS_HOST");
            }
            eprintln!("Press Ctrl-C to stop.");
        }
        if !self.no_open && !is_elsewhere && open::that_detached(link).is_err() {
            eprintln!("No browser could be started; open the link yourself.");
        }
    }
}

/// How the link names `file`. A local one joins those `served`.
fn source(file: &str, served: &mut Vec<Served>) -> Result<String> {
    if Address::is_url(file) {
        return Ok(Address::parse(file)?.to_string());
    }
    let published = Published::new(Path::new(file))?;
    let slash = if published.is_folder { "/" } else { "" };
    // Relative, so that the link still works through a tunnel from another port.
    let source = format!("files/{}/{}{slash}", served.len(), encode(&published.name));
    served.push(Served::new(published));
    Ok(source)
}

/// Other users of the machine can reach the port, but cannot guess this.
fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::Io(error.to_string()))?;
    Ok(hex::encode(bytes))
}

fn listen(port: u16) -> io::Result<TcpListener> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    // Connections inherit this. Without it, the end of each response waits for a delayed acknowledgement.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    Ok(listener)
}
