//! W3 for any peer that mirrors `std`: see w3.c. With `SCHEDULES` set, each run appends to that file.

use crate::peer::sync::atomic::{AtomicU64, Ordering};
use crate::peer::sync::Mutex;
use crate::peer::thread;
use std::io::Write;
use std::sync::{Arc, LazyLock};

const THREADS: u64 = 3;
const ROUNDS: u64 = 10;

static SCHEDULES: LazyLock<Option<std::fs::File>> = LazyLock::new(|| {
    let path = std::env::var_os("SCHEDULES").filter(|path| !path.is_empty())?;
    Some(std::fs::File::create(path).expect("the file can be written"))
});

fn mix(seen: u64, value: u64) -> u64 {
    (seen ^ seen >> 29 ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn work(mutex: &Mutex<u64>, counter: &AtomicU64) -> u64 {
    (0..ROUNDS).fold(1, |seen, _| {
        let mut guarded = mutex.lock().expect("no thread panics");
        let seen = mix(seen, *guarded);
        *guarded += 1;
        drop(guarded);
        mix(seen, counter.fetch_add(1, Ordering::SeqCst))
    })
}

pub fn w3() {
    // The peer's own Arc would add scheduling steps that the C program does not have.
    let shared = Arc::new((Mutex::new(0), AtomicU64::new(0)));
    let start = |_| {
        let shared = Arc::clone(&shared);
        thread::spawn(move || work(&shared.0, &shared.1))
    };
    let threads: Vec<_> = (0..THREADS).map(start).collect();
    let results = threads.into_iter().map(|thread| thread.join());
    let seen = results.fold(1, |seen, result| {
        mix(seen, result.expect("no thread panics"))
    });
    assert_eq!(shared.1.load(Ordering::SeqCst), THREADS * ROUNDS);
    if let Some(mut file) = SCHEDULES.as_ref() {
        writeln!(file, "{seen:x}").expect("the file can be written");
    }
}
