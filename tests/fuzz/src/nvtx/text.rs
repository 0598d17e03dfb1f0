//! A name from the input, in both of the forms that NVTX takes.

use crate::bytes::Bytes;
use libc::wchar_t;
use rangekeeper_core::model::Name;
use rangekeeper_core::names::UNNAMED;
use std::ffi::{CString, c_char};
use std::ptr;

/// Each form has an allocation of its exact size, so that the sanitizer sees a read past its end.
pub struct Text {
    forms: Option<(CString, Box<[wchar_t]>)>,
    /// Whether the call should take the wide form.
    pub is_wide: bool,
}

impl Text {
    /// `turn` counts repetitions, so that a short input can fill a table.
    pub fn new(bytes: &mut Bytes<'_>, turn: usize) -> Self {
        let control = bytes.byte();
        let letter = |digit: usize| char::from(b'a' + (digit % 26) as u8);
        let mut text = match control % 8 {
            0..=2 => vec![b'a' + control % 8],
            3 => format!("step {turn}").into_bytes(),
            4 => String::from_iter([turn / 676, turn / 26, turn].map(letter)).into_bytes(),
            5 => bytes.take(usize::from(control / 16)).to_vec(),
            6 => [&vec![b'x'; 248 + bytes.below(8)], bytes.take(8)].concat(),
            _ => return Self { forms: None, is_wide: control & 8 != 0 },
        };
        text.retain(|byte| *byte != 0);
        // A surrogate is no character, and stands for the same one as bytes that are not UTF-8.
        let unit = |c| if c == char::REPLACEMENT_CHARACTER { 0xD800 } else { c as wchar_t };
        let wide = String::from_utf8_lossy(&text).chars().map(unit).chain([0]).collect();
        Self { forms: Some((CString::new(text).unwrap(), wide)), is_wide: control & 8 != 0 }
    }

    pub fn narrow(&self) -> *const c_char {
        self.forms.as_ref().map_or(ptr::null(), |(narrow, _)| narrow.as_ptr())
    }

    pub fn wide(&self) -> *const wchar_t {
        self.forms.as_ref().map_or(ptr::null(), |(_, wide)| wide.as_ptr())
    }

    /// What the log should call it.
    pub fn name(&self) -> Name {
        match &self.forms {
            None => Name::new(UNNAMED),
            Some((text, _)) if self.is_wide => Name::new(text.to_string_lossy().as_bytes()),
            Some((text, _)) => Name::new(text.as_bytes()),
        }
    }
}
