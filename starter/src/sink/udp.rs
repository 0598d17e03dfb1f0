//! One frame a datagram.

use super::fault::Fault;
use super::held::{self, Held};
use crate::sys::descriptor::Descriptor;
use core::ffi::c_int;
use core::net::SocketAddr;
use rangekeeper_core::frame::queue::Frame;

pub struct Udp {
    address: SocketAddr,
    socket: Option<Held>,
}

impl Udp {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, socket: None }
    }

    /// Only a connected socket learns that nobody listens.
    pub fn open(&mut self) -> Result<(), Fault> {
        if held::needs_opening(&mut self.socket) {
            self.socket = Some(Held::new(connect(self.address)?)?);
        }
        Ok(())
    }

    pub fn write(&mut self, frame: &Frame) -> Result<(), Fault> {
        let socket = held::opened(&mut self.socket)?;
        // On this machine a refusal comes back at once, so the frame can wait for the receiver. From
        // another it comes later, and the frames that went out meanwhile are a gap in the log.
        match socket.append(frame).and_then(|()| Ok(socket.take_error()?)) {
            Err(Fault::System(libc::ENOBUFS)) => Err(Fault::Full),
            // The socket may be bound to an address that the machine no longer has.
            Err(Fault::System(error)) if error != libc::ECONNREFUSED => {
                self.socket = None;
                Err(Fault::System(error))
            }
            result => result,
        }
    }
}

fn connect(address: SocketAddr) -> Result<Descriptor, c_int> {
    match address {
        SocketAddr::V4(address) => {
            let address = libc::sockaddr_in {
                sin_family: libc::AF_INET as _,
                sin_port: address.port().to_be(),
                sin_addr: libc::in_addr { s_addr: address.ip().to_bits().to_be() },
                sin_zero: [0; _],
            };
            Descriptor::connect(libc::AF_INET, libc::SOCK_DGRAM, &address)
        }
        SocketAddr::V6(address) => {
            let address = libc::sockaddr_in6 {
                sin6_family: libc::AF_INET6 as _,
                sin6_port: address.port().to_be(),
                sin6_flowinfo: 0,
                sin6_addr: libc::in6_addr { s6_addr: address.ip().octets() },
                sin6_scope_id: address.scope_id(),
            };
            Descriptor::connect(libc::AF_INET6, libc::SOCK_DGRAM, &address)
        }
    }
}
