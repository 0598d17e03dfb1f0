//! The `key=value` labels of a run.

use crate::convention::{ERROR_ARGUMENT, ERROR_FULL, OK};
use crate::process;
use crate::state::{RECORDER, Refusal};
use core::ffi::c_int;
use rangekeeper_core::model::Name;

/// @relation(DATA-26, scope=function)
pub fn set_label(key: &[u8], value: &[u8]) -> c_int {
    process::prepare().map_or_else(Refusal::code, |()| add_label(key, value))
}

/// @relation(DATA-26, scope=function)
pub fn add_label(key: &[u8], value: &[u8]) -> c_int {
    let mut label = Name::EMPTY;
    [key, b"=", value].into_iter().for_each(|piece| label.append(piece));
    if key.is_empty() || key.contains(&b'=') || label.is_cut() {
        ERROR_ARGUMENT
    } else if RECORDER.names.add_label(&label) {
        OK
    } else {
        ERROR_FULL
    }
}
