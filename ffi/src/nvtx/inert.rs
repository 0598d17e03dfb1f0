//! Calls that carry nothing to measure.

use super::handle::Handle;
use super::naming::is_on;
use crate::foreign::nvtx::Regions;

/// Neither null nor NVTX's "no tool", which is -1.
const VALID: Handle = Handle(1);

/// Stands for any function without a result: in the C ABI, the caller clears its own arguments.
///
/// @relation(FLOW-2, scope=function)
pub extern "C" fn nothing() {}

/// Stands for any function that returns a handle.
///
/// @relation(FLOW-2, scope=function)
pub extern "C" fn handle() -> Handle {
    if is_on() { VALID } else { Handle::NULL }
}

/// @relation(FLOW-2, scope=function)
pub extern "C" fn domain_is_enabled(_domain: Handle) -> u8 {
    is_on().into()
}

/// @relation(FLOW-2, scope=function)
pub extern "C" fn register_regions(_domain: Handle, regions: Option<&Regions>) {
    if let Some(regions) = regions.filter(|_| is_on()) {
        regions.give_handles(VALID.0);
    }
}
