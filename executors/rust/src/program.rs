//! Programs for `wakesim explore`.

use crate::diagnostics::report_panics;
use std::ffi::{c_char, c_int, CStr};
use std::process::{ExitCode, Termination};

/// Written before the program starts any thread.
static mut ARGUMENTS: &[*const c_char] = &[];

/// The program's name, then what follows `--`. `std::env::args` would give wakesim's own arguments.
pub fn args() -> impl Iterator<Item = String> {
    // SAFETY: the host keeps the list and its strings for the run.
    let text = |&argument| {
        unsafe { CStr::from_ptr(argument) }
            .to_string_lossy()
            .into_owned()
    };
    unsafe { ARGUMENTS }.iter().map(text)
}

/// # Safety
/// The arguments are those of C's `main`.
pub unsafe fn run_main<T: Termination>(
    main: fn() -> T,
    count: c_int,
    arguments: *const *const c_char,
) -> c_int {
    report_panics();
    ARGUMENTS = std::slice::from_raw_parts(arguments, count as usize);
    // An `ExitCode` can only be compared.
    let status = main().report();
    (0..=u8::MAX)
        .find(|&code| ExitCode::from(code) == status)
        .map_or(1, c_int::from)
}
