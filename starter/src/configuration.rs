//! The compiled configuration that `RANGEKEEPER_CONFIG` names.

use crate::message::{say, say_error};
use crate::sys::descriptor::Descriptor;
use crate::sys::memory::Mapping;
use core::ffi::{CStr, c_int};
use rangekeeper_core::rules::blob::{LONGEST, Refusal};
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::{budgets, platform};

/// One byte more shows that a file is too long.
const BUFFER_BYTES: usize = LONGEST + 1;

/// A refusal is explained, and recording goes on without the configuration.
pub fn load(path: &CStr) {
    let result = Mapping::new(BUFFER_BYTES)
        .and_then(|mut buffer| read(path, buffer.bytes()).map(budgets::configure));
    let cause: &[u8] = match result {
        Ok(Ok(())) => return,
        Err(error) => {
            RECORDER.refuse_configuration();
            return say_error(
                [b"nothing is supervised: cannot read RANGEKEEPER_CONFIG, ", path.to_bytes()],
                error,
            );
        }
        Ok(Err(refusal)) => match refusal {
            Refusal::Foreign => {
                b" is not a compiled configuration; `rangekeeper compile` makes one"
            }
            Refusal::Damaged | Refusal::Senseless => b" is damaged",
            Refusal::Newer => b" needs a later version of the library",
            Refusal::Full => b" is past the limits of this build",
            Refusal::Repeated | Refusal::Busy => b" came after another configuration",
        },
    };
    say(&[b"nothing is supervised: ", path.to_bytes(), cause]);
}

fn read<'a>(path: &CStr, buffer: &'a mut [u8]) -> Result<&'a [u8], c_int> {
    let (file, mut length) = (Descriptor::open(libc::AT_FDCWD, path, libc::O_RDONLY)?, 0);
    loop {
        match file
            .read(buffer.get_mut(length..).unwrap_or_default())
            .ok_or_else(platform::errno)?
            .len()
        {
            0 => return Ok(buffer.get(..length).unwrap_or_default()),
            more => length = length.saturating_add(more),
        }
    }
}
