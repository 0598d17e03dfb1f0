//! What `RANGEKEEPER_OUT` names.

use super::dlt::{Level, Options, Sender, Version};
use crate::parse::{number, split_once};
use crate::sys::process::variable;
use crate::sys::socket::octets;
use core::net::{Ipv4Addr, SocketAddr, SocketAddrV6};

#[derive(Clone, Copy)]
pub enum Destination {
    /// There is no log.
    Nowhere,
    /// A file, FIFO, device or folder.
    Path,
    Udp(SocketAddr),
    Dlt(Options),
}

/// The destination, and its path in two parts.
type Parsed<'a> = (Destination, [&'a [u8]; 2]);
/// What the setting should be instead.
type Advice = &'static [u8];

const ANY: Advice = b"a path, udp://address:port or dlt://";
const UDP: Advice = b"like udp://192.0.2.1:5000, udp://[::1]:5000 or udp://localhost:5000 \
    (names are not looked up, because that can block)";
const DLT: Advice = b"like dlt:// or dlt:///run/dlt?app=RKPR&context=FRAM&level=info&version=1 \
    (a daemon on this machine; ids of 1 to 4 characters; fatal, error, warn, info, debug or verbose; \
    version 1 or 2)";

pub fn parse(out: &[u8]) -> Result<Parsed<'_>, Advice> {
    let url = out.trim_ascii();
    let (scheme, rest) = split_once(url, b':').unwrap_or_default();
    let is = |name: &[u8]| scheme.eq_ignore_ascii_case(name);
    let is_scheme = scheme.first().is_some_and(u8::is_ascii_alphabetic)
        && scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
    // With a slash missing, these two would otherwise quietly become files.
    match rest.strip_prefix(b"//") {
        rest if is(b"udp") => Ok((Destination::Udp(rest.and_then(udp).ok_or(UDP)?), [url, b""])),
        rest if is(b"dlt") => rest.and_then(dlt).ok_or(DLT),
        Some(_) if is_scheme => Err(ANY),
        _ if url.eq_ignore_ascii_case(b"none") => Ok((Destination::Nowhere, [b""; 2])),
        _ => Ok((Destination::Path, [out, b""])),
    }
}

fn udp(text: &[u8]) -> Option<SocketAddr> {
    let text = text.strip_suffix(b"/").unwrap_or(text);
    let (host, port) = text.split_at_checked(text.iter().rposition(|byte| *byte == b':')?)?;
    let port = u16::try_from(number(port.get(1..)?)?).ok().filter(|port| *port != 0)?;
    Some(match host {
        [b'[', inside @ .., b']'] => {
            let (host, scope) = split_once(inside, b'%').unwrap_or((inside, b"0"));
            let (octets, scope) = (octets(libc::AF_INET6, host)?, number(scope)?.try_into().ok()?);
            SocketAddrV6::new(octets.into(), port, 0, scope).into()
        }
        _ if host.eq_ignore_ascii_case(b"localhost") => (Ipv4Addr::LOCALHOST, port).into(),
        _ => (*octets(libc::AF_INET, host)?.first_chunk::<4>()?, port).into(),
    })
}

fn dlt(text: &[u8]) -> Option<Parsed<'_>> {
    let (path, query) = split_once(text, b'?').unwrap_or((text, b""));
    let mut sender = Sender { application: *b"RKPR", context: *b"FRAM", level: Level::INFO };
    let mut version = None;
    for pair in query.split(|byte| *byte == b'&').filter(|pair| !pair.is_empty()) {
        let (key, value) = split_once(pair, b'=')?;
        let is = |name: &[u8]| key.trim_ascii().eq_ignore_ascii_case(name);
        match value.trim_ascii() {
            value if is(b"app") || is(b"apid") => sender.application = id(value)?,
            value if is(b"context") || is(b"ctid") => sender.context = id(value)?,
            value if is(b"level") => sender.level = Level::named(value)?,
            b"1" if is(b"version") => version = Some(Version::One),
            b"2" if is(b"version") => version = Some(Version::Two),
            _ => return None,
        }
    }
    let path: [&[u8]; 2] = match path {
        // Where libdlt looks.
        b"" | b"/" => [variable(c"DLT_PIPE_DIR").unwrap_or(b"/tmp"), b"/dlt"],
        [b'/', .., b'/'] => [path, b"dlt"],
        [b'/', ..] => [path, b""],
        _ => return None,
    };
    Some((Destination::Dlt(Options { sender, version }), path))
}

fn id(text: &[u8]) -> Option<[u8; 4]> {
    ((1..=4).contains(&text.len()) && text.iter().all(u8::is_ascii_graphic))
        .then(|| core::array::from_fn(|index| text.get(index).copied().unwrap_or(0)))
}
