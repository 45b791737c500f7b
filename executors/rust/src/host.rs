//! `wakesim.h`, in Rust. The program that loads the plug-in supplies these functions.

use std::ffi::{c_char, c_int, c_void};

pub type Pointer = *mut c_void;
pub const READY: c_int = 1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawWaker {
    pub data: Pointer,
    pub vtable: &'static WakerVtable,
}

#[repr(C)]
pub struct WakerVtable {
    pub clone: unsafe extern "C" fn(Pointer) -> RawWaker,
    pub wake: unsafe extern "C" fn(Pointer),
    pub wake_by_ref: unsafe extern "C" fn(Pointer),
    pub drop: unsafe extern "C" fn(Pointer),
}

pub type Hook = unsafe extern "C" fn(Pointer);
pub type HookWith = unsafe extern "C" fn(Pointer, Pointer);
pub type SpawnHook = unsafe extern "C" fn(Pointer, Pointer) -> Pointer;
pub type TimerHook = unsafe extern "C" fn(Pointer, u64, RawWaker);

#[repr(C)]
pub struct Table {
    pub struct_size: u32,
    pub name: *const c_char,
    pub flags: u32,
    pub fairness: u32,
    pub create: extern "C" fn() -> Pointer,
    pub spawn: Option<SpawnHook>,
    pub cancel: Option<HookWith>,
    pub release: Option<HookWith>,
    pub run: Option<Hook>,
    pub block_on: Option<HookWith>,
    pub wake_after: Option<TimerHook>,
    pub shutdown: Option<Hook>,
    pub destroy: Hook,
    pub starvation_bound: u64,
    pub timer_slack_ns: u64,
    pub longest_park_ns: u64,
    pub max_live_tasks: u64,
}

// SAFETY: the name is never written to or freed.
unsafe impl Send for Table {}
unsafe impl Sync for Table {}

extern "C" {
    pub fn ws_task_poll(task: Pointer, waker: *const RawWaker) -> c_int;
    pub fn ws_task_drop(task: Pointer);
    pub fn ws_task_name(task: Pointer) -> *const c_char;
    pub fn ws_option(name: *const c_char, fallback: *const c_char) -> *const c_char;
    pub fn ws_option_number(name: *const c_char, fallback: u64) -> u64;
    pub fn ws_note(format: *const c_char, ...);
    pub fn ws_fail(format: *const c_char, ...) -> !;
}
