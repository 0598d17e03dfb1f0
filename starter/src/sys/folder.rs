//! Descriptors of folders.

use super::descriptor::Descriptor;
use core::ffi::{CStr, c_int};
use core::mem::MaybeUninit;

impl Descriptor {
    /// Whether `holds` for every name in a folder. `None` if that fails, or the folder cannot be read.
    pub fn all_entries(&self, mut holds: impl FnMut(&CStr) -> Option<bool>) -> Option<bool> {
        // SAFETY: it touches no memory.
        unsafe { libc::lseek(self.0, 0, libc::SEEK_SET) };
        let mut buffer = [0; 1024];
        loop {
            let mut entries = self.read_entries(&mut buffer)?;
            if entries.is_empty() {
                return Some(true);
            }
            // An entry has its length at byte 16, and its name from byte 19.
            while let Some([.., low, high, _]) = entries.first_chunk::<19>() {
                let (entry, rest) =
                    entries.split_at_checked(u16::from_ne_bytes([*low, *high]).into())?;
                if !holds(CStr::from_bytes_until_nul(entry.get(19..)?).ok()?)? {
                    return Some(false);
                }
                entries = rest;
            }
        }
    }

    /// The next entries of a folder, as the kernel's `linux_dirent64` records.
    fn read_entries<'a>(&self, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        // SAFETY: it writes only `buffer`.
        let length = unsafe {
            libc::syscall(libc::SYS_getdents64, self.0, buffer.as_mut_ptr(), buffer.len())
        };
        buffer.get(..usize::try_from(length).ok()?)
    }

    /// Sets or asks about a lock. Gives the kind of lock that the call leaves in its argument.
    pub fn lock(&self, command: c_int, kind: c_int, from: u64, length: i64) -> Option<c_int> {
        let mut lock = libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: from.cast_signed(),
            l_len: length,
            l_pid: 0,
        };
        // SAFETY: it writes only `lock`, and these commands do not wait.
        (unsafe { libc::fcntl(self.0, command, &raw mut lock) } == 0).then_some(lock.l_type.into())
    }

    /// Of its file system.
    pub fn free_bytes(&self) -> u64 {
        let mut disk = MaybeUninit::uninit();
        // SAFETY: it writes only `disk`, and all of it if it succeeds.
        let disk =
            unsafe { (libc::fstatfs(self.0, disk.as_mut_ptr()) == 0).then(|| disk.assume_init()) };
        disk.filter(|disk| disk.f_blocks != 0)
            .map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_bsize.cast_unsigned()))
    }

    pub fn unlink(&self, name: &CStr) -> bool {
        // SAFETY: it reads only the name.
        unsafe { libc::unlinkat(self.0, name.as_ptr(), 0) == 0 }
    }
}
