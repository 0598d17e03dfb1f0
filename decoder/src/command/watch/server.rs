//! Serves the metrics over HTTP.

use super::Live;
use super::prometheus::families;
use anyhow::{Result, anyhow};
use std::fmt::Display;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread;
use tiny_http::{Header, Method, Response, Server};

/// A client that does not read holds one of these up, and not all.
const THREADS: usize = 4;

/// Returns the address that it serves on.
pub fn serve(address: SocketAddr, live: &Arc<Live>) -> Result<SocketAddr> {
    let refuse = |error: &dyn Display| anyhow!("cannot serve on {address}: {error}");
    let listener = TcpListener::bind(address).map_err(|error| refuse(&error))?;
    let address = listener.local_addr()?;
    let server = Arc::new(Server::from_listener(listener, None).map_err(|error| refuse(&error))?);
    let format: Header = "Content-Type: text/plain; version=0.0.4; charset=utf-8"
        .parse()
        .map_err(|()| anyhow!("no header"))?;
    for _ in 0..THREADS {
        let (server, live, format) = (Arc::clone(&server), Arc::clone(live), format.clone());
        thread::Builder::new().spawn(move || {
            let failure = loop {
                let request = match server.recv() {
                    Ok(request) => request,
                    Err(failure) => break failure,
                };
                let response = match (request.method(), request.url().split('?').next()) {
                    (Method::Get | Method::Head, Some("/metrics" | "/")) => {
                        let page =
                            prometheus::TextEncoder.encode_to_string(&families(&live.snapshot()));
                        Response::from_string(page.expect("each family has a name and a metric"))
                    }
                    _ => Response::from_string("Get /metrics.\n").with_status_code(404),
                };
                // A client that has left is its own concern.
                let _ = request.respond(response.with_header(format.clone()));
            };
            live.fail(anyhow!("cannot serve on {address} any more: {failure}"));
        })?;
    }
    Ok(address)
}
