//! Each of these files would do as the `lib.rs` of an adapter of your own.

#[cfg(feature = "async-executor")]
mod async_executor;
#[cfg(feature = "futures-local")]
mod futures_local;
#[cfg(feature = "futures-pool")]
mod futures_pool;
#[cfg(any(feature = "tokio-current", feature = "tokio-multi"))]
mod tokio;
#[cfg(feature = "tokio-local")]
mod tokio_local;
