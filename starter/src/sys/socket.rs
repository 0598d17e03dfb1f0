//! Descriptors of sockets, and their addresses.

use super::descriptor::Descriptor;
use core::ffi::{c_char, c_int, c_void};
use core::ptr;
use rangekeeper_ffi::platform::errno;

impl Descriptor {
    /// Never waits. `address` is the `sockaddr` of that family.
    pub fn connect<A>(family: c_int, kind: c_int, address: &A) -> Result<Self, c_int> {
        Self::connect_to_first(size_of::<A>(), family, kind, address)
    }

    /// For an address of which only the first so many bytes count.
    fn connect_to_first<A>(
        bytes: usize,
        family: c_int,
        kind: c_int,
        address: &A,
    ) -> Result<Self, c_int> {
        let kind = kind | libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK;
        // SAFETY: it touches no memory.
        let socket = Self::new(unsafe { libc::socket(family, kind, 0) })?;
        let (address, size) =
            (ptr::from_ref(address).cast(), bytes.min(size_of::<A>()) as libc::socklen_t);
        // SAFETY: it reads only as many bytes as the address has.
        if unsafe { libc::connect(socket.0, address, size) } == 0 {
            Ok(socket)
        } else {
            Err(errno())
        }
    }

    /// One datagram. It never waits, and raises no signal.
    pub fn send(&self, bytes: &[u8]) -> Result<(), c_int> {
        let flags = libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL;
        // SAFETY: it reads only `bytes`.
        let sent = unsafe { libc::send(self.0, bytes.as_ptr().cast(), bytes.len(), flags) };
        if sent < 0 { Err(errno()) } else { Ok(()) }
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

/// Of a Unix socket. Each constructor gives `None` if its text is too long.
pub struct LocalAddress {
    address: libc::sockaddr_un,
    /// An abstract name has no terminator: zeros after it would be part of it.
    bytes: usize,
}

impl LocalAddress {
    pub fn of_path(path: &[u8]) -> Option<Self> {
        Self::new([path, &[0]])
    }

    pub fn of_abstract_name(name: &[u8]) -> Option<Self> {
        Self::new([&[0], name])
    }

    fn new(parts: [&[u8]; 2]) -> Option<Self> {
        let mut address = libc::sockaddr_un { sun_family: libc::AF_UNIX as _, sun_path: [0; _] };
        let mut places = address.sun_path.iter_mut();
        for byte in parts.into_iter().flatten() {
            *places.next()? = *byte as _;
        }
        let bytes = size_of::<libc::sockaddr_un>().saturating_sub(places.len());
        Some(Self { address, bytes })
    }

    pub fn connect(&self, kind: c_int) -> Result<Descriptor, c_int> {
        Descriptor::connect_to_first(self.bytes, libc::AF_UNIX, kind, &self.address)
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
