//! Campaigns as ordinary tests.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// Builds the crate under test and runs `wakesim check` on it, with these flags. Panics with the
/// report unless the campaign is clean.
///
/// The program is `$WAKESIM`, or else `wakesim` on the path.
///
/// ```ignore
/// #[test]
/// fn keeps_the_waker_contract() {
///     wakesim::check(&["--runs", "20000"]);
/// }
/// ```
#[track_caller]
pub fn check(flags: &[&str]) {
    campaign("check", flags);
}

/// The same as [`check`], for a crate that exports a program.
#[track_caller]
pub fn explore(flags: &[&str]) {
    campaign("explore", flags);
}

#[track_caller]
fn campaign(command: &str, flags: &[&str]) {
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("the test is run by cargo");
    let folder = results_folder();
    let plugin = folder.join("plugin.so");
    run(wakesim()
        .arg("build")
        .arg(package)
        .arg("--out")
        .arg(&plugin));
    run(wakesim()
        .arg(command)
        .arg(&plugin)
        .arg("--out")
        .arg(&folder)
        .args(flags));
}

/// Beside the test's binary, where the plug-in and traces stay for `wakesim replay`.
fn results_folder() -> PathBuf {
    let test = env::current_exe().expect("the test knows its own path");
    test.with_extension("wakesim")
}

fn wakesim() -> Command {
    Command::new(env::var_os("WAKESIM").unwrap_or("wakesim".into()))
}

#[track_caller]
fn run(command: &mut Command) {
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => panic!(
            "cannot run {:?}: {error}; put wakesim on the path, or its path in $WAKESIM",
            command.get_program()
        ),
    };
    let report = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success(),
        "{command:?} ended with {}\n\n{report}",
        output.status
    );
    print!("{report}");
}
