//! llama.cpp returns null for any failure, and only logs why.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_void},
};

use llama_cpp_sys_2 as sys;

/// The first few say the cause, and later ones only that it was passed on.
const MOST: usize = 2;

thread_local! {
    static COMPLAINTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work`, and gives what llama.cpp complained of if it fails.
pub(crate) fn explained<T>(work: impl FnOnce() -> Option<T>) -> Result<T, String> {
    COMPLAINTS.take();
    work().ok_or_else(|| match &COMPLAINTS.take()[..] {
        [] => "it gives no reason".into(),
        complaints => complaints.join("; "),
    })
}

pub(crate) unsafe extern "C" fn log(
    level: sys::ggml_log_level,
    text: *const c_char,
    _: *mut c_void,
) {
    if level == sys::GGML_LOG_LEVEL_ERROR {
        // SAFETY: llama.cpp logs C strings.
        unsafe { note(text) };
    }
}

pub(crate) unsafe extern "C" fn note(text: *const c_char) {
    // SAFETY: the caller passes a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    tracing::debug!("llama.cpp: {}", text.trim());
    let keep = |all: &RefCell<Vec<String>>| {
        let mut all = all.borrow_mut();
        all.push(text.trim().into());
        all.truncate(MOST);
    };
    COMPLAINTS.try_with(keep).ok();
}
