//! Tokio 1.x: a `LocalSet` on the current-thread runtime.

use std::future::Future;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinHandle, LocalSet};
use wakesim::{Flag, Task};

struct TokioLocal {
    tasks: LocalSet,
    runtime: Runtime,
}

impl wakesim::Executor for TokioLocal {
    const NAME: &str = "tokio-local";
    const FLAGS: &[Flag] = &[Flag::LocalTasks, Flag::RemoteWake];

    fn create() -> Self {
        let runtime = Builder::new_current_thread().enable_time().build();
        Self {
            tasks: LocalSet::new(),
            runtime: runtime.expect("the runtime starts"),
        }
    }
}

impl wakesim::Spawn for TokioLocal {
    type Handle = JoinHandle<()>;

    fn spawn(&self, task: Task) -> Self::Handle {
        self.tasks.spawn_local(task)
    }
}

impl wakesim::Cancel for TokioLocal {
    fn cancel(&self, handle: &Self::Handle) {
        handle.abort();
    }
}

impl wakesim::BlockOn for TokioLocal {
    fn block_on(&self, root: Task) {
        self.tasks.block_on(&self.runtime, root);
    }
}

impl wakesim::Timers for TokioLocal {
    fn sleep(&self, delay: Duration) -> impl Future + Send + 'static {
        let _context = self.runtime.enter();
        tokio::time::sleep(delay)
    }
}

wakesim::export!(TokioLocal);
