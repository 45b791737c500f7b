//! From an executor's traits to the host's table of hooks.

use crate::diagnostics::{c_text, report_panics};
use crate::host::{Hook, HookWith, Pointer, RawWaker, SpawnHook, Table, TimerHook};
use crate::task::{adopt_waker, keep_timer};
use crate::{BlockOn, Cancel, Executor, Flag, Run, Shutdown, Spawn, Task, Timers};
use std::cell::Cell;
use std::future::Future;
use std::marker::PhantomData;
use std::task::Context;
use std::time::Duration;

/// Makes the crate a plug-in for `wakesim check`, or a program for `wakesim explore`.
///
/// `export!(MyExecutor)` takes a type, and finds out which of this crate's traits it implements.
/// `export!(fn main)` takes a function that could be a program's `main`.
#[macro_export]
macro_rules! export {
    (fn $main:path) => {
        // A test binary has a `main` of its own, and no host to link with.
        #[cfg_attr(not(test), export_name = "main")]
        #[allow(dead_code)]
        unsafe extern "C" fn wakesim_main(
            count: ::std::ffi::c_int,
            arguments: *const *const ::std::ffi::c_char,
        ) -> ::std::ffi::c_int {
            unsafe { $crate::internal::run_main($main, count, arguments) }
        }
    };
    ($executor:ty) => {
        #[cfg_attr(not(test), no_mangle)]
        #[allow(dead_code)]
        extern "C" fn wakesim_executor() -> &'static $crate::internal::Table {
            #[allow(unused_imports)]
            use $crate::internal::{Hooks, Missing, Table};
            type Of = Hooks<$executor>;
            const _: () = assert!(
                !$crate::internal::allows_threads::<$executor>()
                    || (Of::SYNC && (Of::SPAWN.is_none() || Of::SHARED_HANDLE)),
                "the executor must be Sync and its handle Send + Sync, unless its flags have \
                 LocalTasks and neither RemoteSpawn nor RemoteCancel"
            );
            static TABLE: ::std::sync::OnceLock<Table> = ::std::sync::OnceLock::new();
            TABLE.get_or_init(|| Table {
                spawn: Of::SPAWN,
                release: Of::RELEASE,
                cancel: Of::CANCEL,
                run: Of::RUN,
                block_on: Of::BLOCK_ON,
                wake_after: Of::WAKE_AFTER,
                shutdown: Of::SHUTDOWN,
                ..$crate::internal::describe::<$executor>(Of::DESTROY)
            })
        }
    };
}

/// An inherent constant hides the trait's, but only where its bounds hold. That tells the macro
/// which traits a type has.
pub struct Hooks<E>(PhantomData<E>);

pub trait Missing {
    const SPAWN: Option<SpawnHook> = None;
    const RELEASE: Option<HookWith> = None;
    const CANCEL: Option<HookWith> = None;
    const RUN: Option<Hook> = None;
    const BLOCK_ON: Option<HookWith> = None;
    const WAKE_AFTER: Option<TimerHook> = None;
    const SHUTDOWN: Option<Hook> = None;
    const DESTROY: Option<Hook> = None;
    const SYNC: bool = false;
    const SHARED_HANDLE: bool = false;
}

impl<E> Missing for Hooks<E> {}

impl<E: Spawn> Hooks<E> {
    pub const SPAWN: Option<SpawnHook> = Some(spawn::<E>);
    pub const RELEASE: Option<HookWith> = Some(release::<E>);
}

impl<E: Cancel> Hooks<E> {
    pub const CANCEL: Option<HookWith> = Some(cancel::<E>);
}

impl<E: Run> Hooks<E> {
    pub const RUN: Option<Hook> = Some(run::<E>);
}

impl<E: BlockOn> Hooks<E> {
    pub const BLOCK_ON: Option<HookWith> = Some(block_on::<E>);
}

impl<E: Timers> Hooks<E> {
    pub const WAKE_AFTER: Option<TimerHook> = Some(wake_after::<E>);
}

impl<E: Shutdown> Hooks<E> {
    pub const SHUTDOWN: Option<Hook> = Some(shutdown::<E>);
    pub const DESTROY: Option<Hook> = Some(shut_down_and_destroy::<E>);
}

impl<E: Sync> Hooks<E> {
    pub const SYNC: bool = true;
}

impl<E: Spawn<Handle = H>, H: Send + Sync> Hooks<E> {
    pub const SHARED_HANDLE: bool = true;
}

const fn flag_bits(mut flags: &[Flag]) -> u32 {
    let mut bits = 0;
    while let [first, rest @ ..] = flags {
        bits |= *first as u32;
        flags = rest;
    }
    bits
}

/// Whether hooks may be called off the creating thread.
pub const fn allows_threads<E: Executor>() -> bool {
    let deciding = flag_bits(&[Flag::LocalTasks, Flag::RemoteSpawn, Flag::RemoteCancel]);
    flag_bits(E::FLAGS) & deciding != Flag::LocalTasks as u32
}

/// The table without its optional hooks.
pub fn describe<E: Executor>(shut_down_and_destroy: Option<Hook>) -> Table {
    report_panics();
    let nanoseconds = |time: Option<Duration>| time.map_or(0, |time| time.as_nanos().max(1) as u64);
    let implied = shut_down_and_destroy.map_or(Flag::NoSpawnInDestroy as u32, |_| 0);
    Table {
        struct_size: std::mem::size_of::<Table>() as u32,
        name: c_text(E::NAME).into_raw(),
        flags: flag_bits(E::FLAGS) | implied,
        fairness: E::FAIRNESS as u32,
        create: create::<E>,
        spawn: None,
        cancel: None,
        release: None,
        run: None,
        block_on: None,
        wake_after: None,
        shutdown: None,
        destroy: shut_down_and_destroy.unwrap_or(destroy::<E>),
        starvation_bound: E::STARVATION_BOUND.unwrap_or(0),
        timer_slack_ns: nanoseconds(E::TIMER_SLACK),
        longest_park_ns: nanoseconds(E::LONGEST_PARK),
        max_live_tasks: E::MAX_LIVE_TASKS.unwrap_or(0),
    }
}

/// What the host holds as `self`. The cells are written only by the creating thread, and simulated
/// threads never run at the same time.
struct Instance<E> {
    /// Null once the executor's drop has begun, since no `&E` may be made from then on.
    executor: Cell<*mut E>,
    stopped: Cell<bool>,
}

// The host calls each of these with what `create` returned, up to the end of `destroy`.

unsafe fn instance<'a, E>(this: Pointer) -> &'a Instance<E> {
    &*this.cast()
}

unsafe fn executor<'a, E>(this: Pointer) -> Option<&'a E> {
    instance::<E>(this).executor.get().as_ref()
}

extern "C" fn create<E: Executor>() -> Pointer {
    let instance = Instance {
        executor: Cell::new(Box::into_raw(Box::new(E::create()))),
        stopped: Cell::new(false),
    };
    Box::into_raw(Box::new(instance)).cast()
}

unsafe extern "C" fn spawn<E: Spawn>(this: Pointer, task: Pointer) -> Pointer {
    let task = Task::new(task);
    match executor::<E>(this) {
        Some(executor) => Box::into_raw(Box::new(executor.spawn(task))).cast(),
        None => std::ptr::null_mut(),
    }
}

unsafe extern "C" fn cancel<E: Cancel>(this: Pointer, handle: Pointer) {
    if let Some(executor) = executor::<E>(this) {
        executor.cancel(&*handle.cast());
    }
}

unsafe extern "C" fn release<E: Spawn>(this: Pointer, handle: Pointer) {
    let handle = (!handle.is_null()).then(|| *Box::from_raw(handle.cast::<E::Handle>()));
    if let (Some(executor), Some(handle)) = (executor::<E>(this), handle) {
        executor.release(handle);
    }
}

unsafe extern "C" fn run<E: Run>(this: Pointer) {
    if let Some(executor) = executor::<E>(this) {
        executor.run();
    }
}

unsafe extern "C" fn block_on<E: BlockOn>(this: Pointer, root: Pointer) {
    if let Some(executor) = executor::<E>(this) {
        executor.block_on(Task::new(root));
    }
}

unsafe extern "C" fn wake_after<E: Timers>(this: Pointer, delay_ns: u64, waker: RawWaker) {
    let waker = adopt_waker(waker);
    let Some(executor) = executor::<E>(this) else {
        return;
    };
    let mut timer = Box::pin(executor.sleep(Duration::from_nanos(delay_ns)));
    let mut context = Context::from_waker(&waker);
    if timer.as_mut().poll(&mut context).is_ready() {
        waker.wake();
    } else {
        keep_timer(timer);
    }
}

unsafe extern "C" fn shutdown<E: Shutdown>(this: Pointer) {
    let again = instance::<E>(this).stopped.replace(true);
    if let (Some(executor), false) = (executor::<E>(this), again) {
        executor.shutdown();
    }
}

unsafe extern "C" fn destroy<E>(this: Pointer) {
    let instance = instance::<E>(this);
    drop(Box::from_raw(
        instance.executor.replace(std::ptr::null_mut()),
    ));
    drop(Box::from_raw(this.cast::<Instance<E>>()));
}

unsafe extern "C" fn shut_down_and_destroy<E: Shutdown>(this: Pointer) {
    shutdown::<E>(this);
    destroy::<E>(this);
}
