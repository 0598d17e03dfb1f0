//! How often the process's cgroup, and those above it, have used up their share of the processors.

use crate::parse::{number, split_once};
use crate::sys::private::{File, Table};
use core::ffi::CStr;
use heapless::Vec;

/// Where systems mount the second version, and the first version's controller.
const UNIFIED: &[u8] = b"/sys/fs/cgroup";
const CONTROLLER: &[u8] = b"/sys/fs/cgroup/cpu";
const LEVELS: usize = 8;

/// The `cpu.stat` of each level that counts throttling.
pub struct Cgroups(Vec<File, LEVELS>);

impl Cgroups {
    /// A container may see the host's path and only its own part of the tree, so each level is tried.
    pub fn find(table: Table) -> Self {
        let (mut all, mut buffer) = (Vec::new(), [0; 2048]);
        let lines = table.open(c"/proc/self/cgroup").and_then(|file| file.read(&mut buffer));
        for line in lines.unwrap_or_default().split(|byte| *byte == b'\n') {
            let Some((controllers, mut path)) =
                split_once(line, b':').and_then(|it| split_once(it.1, b':'))
            else {
                continue;
            };
            let root = match controllers {
                [] => UNIFIED,
                _ if controllers.split(|byte| *byte == b',').any(|it| it == b"cpu") => CONTROLLER,
                _ => continue,
            };
            loop {
                if let Some(file) =
                    open(table, root, path).filter(|it| path != b"/" && throttles(it).is_some())
                {
                    let _ = all.push(file);
                }
                if path.is_empty() {
                    break;
                }
                let parent = path.iter().rposition(|byte| *byte == b'/');
                path = parent.and_then(|end| path.get(..end)).unwrap_or_default();
            }
        }
        Self(all)
    }

    /// `None` if no level says.
    pub fn throttles(&self) -> Option<u32> {
        self.0.iter().filter_map(throttles).reduce(u32::wrapping_add)
    }
}

fn open(table: Table, root: &[u8], path: &[u8]) -> Option<File> {
    let mut whole = Vec::<u8, 1024>::new();
    [root, path, b"/cpu.stat\0"]
        .into_iter()
        .try_for_each(|part| whole.extend_from_slice(part))
        .ok()?;
    table.open(CStr::from_bytes_until_nul(&whole).ok()?)
}

fn throttles(file: &File) -> Option<u32> {
    let mut buffer = [0; 512];
    let mut lines = file.read(&mut buffer)?.split(|byte| *byte == b'\n');
    lines.find_map(|line| number(line.strip_prefix(b"nr_throttled ")?)).map(|count| count as u32)
}
