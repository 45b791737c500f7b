//! Options, notes and panics.

use crate::host;
use std::ffi::{CStr, CString};
use std::panic::Location;

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// The value of `-o name=value`. An option that nobody reads is an error.
pub fn option(name: &str) -> Option<String> {
    // SAFETY: the host returns the fallback, or text that it keeps.
    unsafe {
        let value = host::ws_option(c_text(name).as_ptr(), std::ptr::null());
        (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned())
    }
}

/// The same for a whole number. Anything else is refused as bad usage.
pub fn option_number(name: &str, fallback: u64) -> u64 {
    // SAFETY: the name outlives the call.
    unsafe { host::ws_option_number(c_text(name).as_ptr(), fallback) }
}

/// Adds a line to the story of the run.
pub fn note(line: &str) {
    // SAFETY: the argument matches the format.
    unsafe { host::ws_note(c"%s".as_ptr(), c_text(line).as_ptr()) }
}

/// The hook runs before any unwinding, so an executor that catches panics cannot hide one.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let message = payload.downcast_ref::<&str>().copied();
        let message = message.or(payload.downcast_ref::<String>().map(String::as_str));
        let place = panic.location().unwrap_or(Location::caller());
        fail(message.unwrap_or("(no message)"), place)
    }));
}

/// The host tells crashes apart by their format. That gets the file's name and the start of the
/// message, and whatever may vary from run to run or build to build goes in as an argument.
fn fail(message: &str, place: &Location) -> ! {
    let (folder, file) = place
        .file()
        .split_at(place.file().rfind('/').map_or(0, |at| at + 1));
    let varies = |letter: char| letter.is_ascii_digit() || letter == '\n';
    let (stem, rest) = message.split_at(message.find(varies).unwrap_or(message.len()));
    let [file, stem] = [file, stem].map(|literal| literal.replace('%', "%%"));
    let format = c_text(&format!("The code panicked: {stem}%s\nat %s{file}:%u"));
    let (rest, folder) = (c_text(rest), c_text(folder));
    // SAFETY: the arguments match the format.
    unsafe {
        host::ws_fail(
            format.as_ptr(),
            rest.as_ptr(),
            folder.as_ptr(),
            place.line(),
        )
    }
}
