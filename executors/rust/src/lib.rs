//! Puts a Rust executor, or a plain threaded program, under the wakesim simulator.
//!
//! Implement [`Executor`], and whichever of [`Spawn`], [`Cancel`], [`Run`], [`BlockOn`], [`Timers`]
//! and [`Shutdown`] your executor supports. Then [`export!`] it, and run `wakesim build` on the
//! crate's folder, or call [`check`] from a test. `wakesim new DIR --lang rust` writes an example.
//!
//! Polling or dropping a [`Task`] runs its code, which may spawn, cancel, release and wake. That is
//! why every hook takes `&self`: hold no lock or `RefCell` borrow that those calls need.

mod campaign;
mod diagnostics;
mod export;
mod host;
mod program;
mod task;

pub use campaign::{check, explore};
pub use diagnostics::{note, option, option_number};
pub use program::args;
pub use task::Task;

use std::future::Future;
use std::time::Duration;

#[doc(hidden)]
pub mod internal {
    pub use crate::diagnostics::report_panics;
    pub use crate::export::{allows_threads, describe, Hooks, Missing};
    pub use crate::host::Table;
    pub use crate::program::run_main;
}

/// An executor, and what its documentation promises. Each run creates one and drops it.
///
/// Dropping it must drop every task. Wakers may still be used afterwards.
pub trait Executor: Sized + 'static {
    /// What reports call it.
    const NAME: &'static str;
    /// Unless these confine it to one thread, it must be `Sync`, and its handles `Send + Sync`.
    const FLAGS: &'static [Flag];
    /// How soon a woken task is polled.
    const FAIRNESS: Fairness = Fairness::Eventual;
    /// Polls that may pass an owed task. By default, 128 × (peak live tasks + 2).
    const STARVATION_BOUND: Option<u64> = None;
    /// How late a timer may be. By default, 2 ms.
    const TIMER_SLACK: Option<Duration> = None;
    /// A timed park counts as idle after this long. By default, 100 ms.
    const LONGEST_PARK: Option<Duration> = None;
    /// The host skips spawns beyond this many.
    const MAX_LIVE_TASKS: Option<u64> = None;

    /// Makes the executor.
    fn create() -> Self;
}

/// Without this, only the root runs.
pub trait Spawn: Executor {
    /// What comes back to `cancel` and `release`.
    type Handle;

    /// May poll or drop the task before it returns.
    fn spawn(&self, task: Task) -> Self::Handle;

    /// Gives the handle up. The task goes on, so detach a handle that cancels when it is dropped.
    fn release(&self, handle: Self::Handle) {
        drop(handle);
    }
}

/// Without this, a cancelled task is woken and returns ready.
pub trait Cancel: Spawn {
    /// Comes at any time before release: twice, in the task's own poll, after its end.
    fn cancel(&self, handle: &Self::Handle);
}

/// With neither this nor [`BlockOn`], the executor's own threads do the polling.
pub trait Run: Executor {
    /// Polls until nothing is ready. Timers may remain.
    fn run(&self);
}

/// Without this, a root is spawned like any task.
pub trait BlockOn: Executor {
    /// Returns once the root is ready and dropped.
    fn block_on(&self, root: Task);
}

/// The executor's own timers. Without this, the simulator's clock does the waking.
pub trait Timers: Executor {
    /// The future is polled once, and the timer has fired when it is ready or wakes its waker. It is
    /// dropped with its task, or when that sets another.
    fn sleep(&self, delay: Duration) -> impl Future + Send + 'static;
}

/// Without this, the `shutdown` statement does nothing, and nothing is spawned during teardown.
pub trait Shutdown: Executor {
    /// Stops, leaving `self` usable for late calls. It comes once, at the latest just before the drop.
    fn shutdown(&self);
}

/// The `WS_*` flags that reports name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// Wakers may be used from any thread.
    RemoteWake = 1 << 0,
    /// So may `spawn`.
    RemoteSpawn = 1 << 1,
    /// So may `cancel` and `release`.
    RemoteCancel = 1 << 2,
    /// Tasks are polled and dropped only on the creating thread.
    LocalTasks = 1 << 3,
    /// An ended or cancelled task may live until its last waker and handle are gone.
    LateDrops = 1 << 4,
    /// Every waker must be dropped before the executor is.
    BorrowedWakers = 1 << 5,
    /// During teardown, the tasks' destructors may only use wakers.
    NoSpawnInDestroy = 1 << 6,
    /// Timers are measured from the start of the loop's turn.
    CachedClock = 1 << 7,
}

/// When a task that is owed a poll counts as starved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    /// When more polls than the starvation bound pass it.
    Eventual,
    /// When another task is polled twice meanwhile.
    RoundRobin,
    /// Never.
    None,
}
