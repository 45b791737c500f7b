//! Tokio 1.x: the current-thread runtime, or the multi-thread one with `-o workers=N`.

use std::future::Future;
use std::sync::Mutex;
use std::time::Duration;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use wakesim::{Flag, Task};

const MULTI: bool = cfg!(feature = "tokio-multi");

struct Tokio {
    runtime: Mutex<Option<Runtime>>,
    handle: Handle,
}

impl wakesim::Executor for Tokio {
    const NAME: &str = if MULTI {
        "tokio-multi"
    } else {
        "tokio-current"
    };
    const FLAGS: &[Flag] = &[Flag::RemoteWake, Flag::RemoteSpawn, Flag::RemoteCancel];

    fn create() -> Self {
        let runtime = if MULTI {
            let workers = wakesim::option_number("workers", 2) as usize;
            Builder::new_multi_thread()
                .worker_threads(workers)
                .enable_time()
                .build()
        } else {
            Builder::new_current_thread().enable_time().build()
        };
        let runtime = runtime.expect("the runtime starts");
        Self {
            handle: runtime.handle().clone(),
            runtime: Mutex::new(Some(runtime)),
        }
    }
}

impl wakesim::Spawn for Tokio {
    type Handle = JoinHandle<()>;

    fn spawn(&self, task: Task) -> JoinHandle<()> {
        self.handle.spawn(task)
    }
}

impl wakesim::Cancel for Tokio {
    fn cancel(&self, handle: &JoinHandle<()>) {
        handle.abort();
    }
}

impl wakesim::BlockOn for Tokio {
    fn block_on(&self, root: Task) {
        let runtime = self.runtime.lock().unwrap();
        runtime.as_ref().expect("it is running").block_on(root);
    }
}

impl wakesim::Timers for Tokio {
    fn sleep(&self, delay: Duration) -> impl Future + Send + 'static {
        let _context = self.handle.enter();
        tokio::time::sleep(delay)
    }
}

impl wakesim::Shutdown for Tokio {
    fn shutdown(&self) {
        self.runtime.lock().unwrap().take();
    }
}

wakesim::export!(Tokio);
