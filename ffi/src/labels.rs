//! The `key=value` labels of a run.

use crate::convention::{ERROR_ARGUMENT, ERROR_FULL, OK};
use crate::process;
use crate::state::{RECORDER, Refusal};
use core::ffi::c_int;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::Name;

/// @relation(DATA-26, scope=function)
pub fn set_label(key: &[u8], value: &[u8]) -> c_int {
    process::prepare().map_or_else(Refusal::code, |()| add_label(key, value))
}

/// @relation(DATA-26, scope=function)
pub fn add_label(key: &[u8], value: &[u8]) -> c_int {
    let mut label = Name::EMPTY;
    at_most!(3, [key, b"=", value]).for_each(|piece| label.append(piece));
    if key.is_empty() || label.is_cut() || at_most!(NAME_BYTES, key).any(|it| *it == b'=') {
        ERROR_ARGUMENT
    } else if RECORDER.names.add_label(&label) {
        OK
    } else {
        ERROR_FULL
    }
}
