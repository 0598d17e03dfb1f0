//! Frames from any number of senders, as datagrams.

use crate::input::{Between, Scanner, Take};
use anyhow::{Context, Result};
use socket2::SockRef;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

/// Capacity for the bursts of many senders while a disk is slow. The system may grant less.
const RECEIVE_BUFFER_BYTES: usize = 32 << 20;
const LONGEST_WAIT: Duration = Duration::from_millis(100);

pub struct Listener {
    socket: UdpSocket,
    datagram: Vec<u8>,
    scanner: Scanner,
    /// Datagrams without a whole frame.
    pub strays: u64,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let socket =
            UdpSocket::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        socket.set_read_timeout(Some(LONGEST_WAIT))?;
        Ok(Self { socket, datagram: vec![0; 1 << 16], scanner: Scanner::default(), strays: 0 })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.socket.local_addr()?)
    }

    /// Waits a moment for one datagram, and says whether it came.
    pub fn receive(&mut self, take: Take<'_>) -> Result<bool> {
        let length = loop {
            match self.socket.recv(&mut self.datagram) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                length => break length.context("cannot receive")?,
            }
        };
        let before = self.scanner.frames;
        self.scanner.scan(&mut &self.datagram[..length], Between::Carrier, take)?;
        self.strays += u64::from(self.scanner.frames == before);
        Ok(true)
    }
}

/// As `RANGEKEEPER_OUT` has it, or without the scheme. Without an address it is loopback.
pub fn listening_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim().to_lowercase();
    let text = text.trim_start_matches("udp://").trim_end_matches('/');
    let port = text.trim_start_matches("localhost").trim_start_matches(':');
    let on_loopback = port.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| {
        "write a port, or a numeric address and a port: 7654, 0.0.0.0:7654 or [::]:7654".into()
    })
}
