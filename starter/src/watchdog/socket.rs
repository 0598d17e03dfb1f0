//! The way to systemd: one datagram a message.

use super::terms::NOT_FED;
use crate::message::say_error;
use crate::sink::fault::Fault;
use crate::sink::held::{self, Held};
use crate::sys::socket::LocalAddress;

pub struct Socket {
    address: LocalAddress,
    held: Option<Held>,
    has_complained: bool,
}

impl Socket {
    /// It connects at once, before the host can change its root or its user.
    pub fn new(address: LocalAddress) -> Self {
        let mut socket = Self { address, held: None, has_complained: false };
        if let Err(fault) = socket.open() {
            socket.complain(fault);
        }
        socket
    }

    /// Never waits, and explains the first fault.
    pub fn send(&mut self, message: &[u8]) -> Result<(), Fault> {
        match self.send_quietly(message) {
            // The receiver may have made its socket anew.
            Err(Fault::System(libc::ECONNREFUSED)) => self.send_quietly(message),
            result => result,
        }
        .inspect_err(|fault| self.complain(*fault))
    }

    fn send_quietly(&mut self, message: &[u8]) -> Result<(), Fault> {
        let result = self.open()?.send(message).map_err(Fault::from);
        if result.is_err_and(|fault| fault != Fault::Full) {
            self.held = None;
        }
        result
    }

    fn open(&mut self) -> Result<&mut Held, Fault> {
        if held::needs_opening(&mut self.held) {
            self.held = Some(Held::new(self.address.connect(libc::SOCK_DGRAM)?)?);
        }
        held::opened(&mut self.held)
    }

    fn complain(&mut self, fault: Fault) {
        if let Fault::System(error) = fault
            && !core::mem::replace(&mut self.has_complained, true)
        {
            say_error([NOT_FED, b"cannot send to NOTIFY_SOCKET"], error);
        }
    }
}
