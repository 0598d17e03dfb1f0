//! Descriptors of sockets, and their addresses.

use super::descriptor::Descriptor;
use core::ffi::{c_char, c_int, c_void};
use core::ptr;
use rangekeeper_ffi::platform::errno;

impl Descriptor {
    /// Never waits. `address` is the `sockaddr` of that family.
    pub fn connect<A>(family: c_int, kind: c_int, address: &A) -> Result<Self, c_int> {
        let kind = kind | libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK;
        // SAFETY: it touches no memory.
        let socket = Self::new(unsafe { libc::socket(family, kind, 0) })?;
        let (address, size) = (ptr::from_ref(address).cast(), size_of::<A>() as libc::socklen_t);
        // SAFETY: it reads only as many bytes as the address has.
        if unsafe { libc::connect(socket.0, address, size) } == 0 {
            Ok(socket)
        } else {
            Err(errno())
        }
    }

    /// A socket's pending error.
    pub fn take_error(&self) -> Result<(), c_int> {
        let (mut error, mut size): (c_int, _) = (0, size_of::<c_int>() as libc::socklen_t);
        // SAFETY: it writes only `size`, and that many bytes of `error`.
        unsafe {
            let place = (&raw mut error).cast();
            libc::getsockopt(self.0, libc::SOL_SOCKET, libc::SO_ERROR, place, &raw mut size)
        };
        if error == 0 { Ok(()) } else { Err(error) }
    }
}

/// By the C library, because the linker cannot show that the parser in `core::net` never panics.
pub fn octets(family: c_int, text: &[u8]) -> Option<[u8; 16]> {
    unsafe extern "C" {
        fn inet_pton(family: c_int, text: *const c_char, address: *mut c_void) -> c_int;
    }
    let (mut terminated, mut octets) = (heapless::Vec::<u8, 64>::from_slice(text).ok()?, [0; 16]);
    terminated.push(0).ok()?;
    // SAFETY: it reads up to the zero, and writes 16 bytes at most.
    (unsafe { inet_pton(family, terminated.as_ptr().cast(), octets.as_mut_ptr().cast()) } == 1)
        .then_some(octets)
}
