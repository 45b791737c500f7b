//! smol's async-executor 1.x, run by the creating thread and by `-o workers=N` others.

use async_executor::Executor;
use futures_channel::oneshot;
use futures_lite::future::block_on;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use wakesim::{Flag, Task};

struct AsyncExecutor {
    executor: Arc<Executor<'static>>,
    /// Each runs until its sender is dropped.
    workers: Vec<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl wakesim::Executor for AsyncExecutor {
    const NAME: &str = "async-executor";
    const FLAGS: &[Flag] = &[Flag::RemoteWake, Flag::RemoteSpawn, Flag::RemoteCancel];

    fn create() -> Self {
        let executor = Arc::new(Executor::new());
        let start = |_| {
            let (stop, stopped) = oneshot::channel();
            let executor = Arc::clone(&executor);
            let work = move || _ = block_on(executor.run(stopped));
            (stop, thread::spawn(work))
        };
        let workers = (0..wakesim::option_number("workers", 1))
            .map(start)
            .collect();
        Self { executor, workers }
    }
}

impl wakesim::Spawn for AsyncExecutor {
    type Handle = Mutex<Option<async_executor::Task<()>>>;

    fn spawn(&self, task: Task) -> Self::Handle {
        Mutex::new(Some(self.executor.spawn(task)))
    }

    fn release(&self, handle: Self::Handle) {
        if let Some(task) = handle.into_inner().unwrap() {
            task.detach();
        }
    }
}

impl wakesim::Cancel for AsyncExecutor {
    fn cancel(&self, handle: &Self::Handle) {
        let task = handle.lock().unwrap().take();
        drop(task);
    }
}

impl wakesim::Run for AsyncExecutor {
    fn run(&self) {
        while self.executor.try_tick() {}
    }
}

impl wakesim::BlockOn for AsyncExecutor {
    fn block_on(&self, root: Task) {
        block_on(self.executor.run(root));
    }
}

impl Drop for AsyncExecutor {
    fn drop(&mut self) {
        for (stop, worker) in self.workers.drain(..) {
            drop(stop);
            worker.join().expect("no worker panics");
        }
    }
}

wakesim::export!(AsyncExecutor);
