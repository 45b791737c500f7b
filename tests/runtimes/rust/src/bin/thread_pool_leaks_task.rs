//! Shows, without wakesim, that futures' `ThreadPool` never drops a pending task, even once the pool
//! and every waker are gone. Exits 0 if the task is leaked.

use futures_executor::ThreadPool;
use std::future::pending;
use std::sync::mpsc::{channel, RecvTimeoutError};
use std::time::Duration;

fn main() {
    let pool = ThreadPool::builder().pool_size(1).create().unwrap();
    let (guard, watcher) = channel();
    pool.spawn_ok(async move {
        guard.send(()).unwrap();
        pending::<()>().await;
    });
    watcher.recv().unwrap();
    drop(pool);
    let outcome = watcher.recv_timeout(Duration::from_millis(500));
    assert_eq!(outcome, Err(RecvTimeoutError::Timeout));
    println!("ThreadPool: the task outlived its pool, though nothing could wake it");
}
