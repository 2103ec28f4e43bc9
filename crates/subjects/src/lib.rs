//! The ways to reach a client, a module to each. Each gives a `Kind`, which `main` hands to the runner.

#![deny(unsafe_code)]

pub mod pubsubclient;
pub mod rumqttc;

/// In a worker, `malloc` is ASan's. Staying off it is faster, and leaves its heap to the library.
/// Its code is generic, so it is declared in a crate that even `cargo test` optimises.
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
