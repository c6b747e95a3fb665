//! Strings on their way to and from C.

use crate::{Error, Result};
use std::ffi::{c_char, CStr, CString};
use std::ptr;

pub fn exact(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("the name {text:?} holds a NUL")))
}

/// Spells a NUL as `\0`, which reads well in a message and which no identifier or expression may hold.
pub fn escaped(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// For a name that may be left out.
pub fn null_if_empty(name: &CStr) -> *const c_char {
    if name.is_empty() {
        ptr::null()
    } else {
        name.as_ptr()
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn copy(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
