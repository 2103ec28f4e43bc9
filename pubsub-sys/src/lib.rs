//! Compiles a PubSubClient library for the host, loads it, and wraps it in a safe handle.
//!
//! [`Toolchain::build`] turns a [`Recipe`] into a cached shared object. [`Library::load`] opens it,
//! in a process started with [`Toolchain::worker_env`]. A [`Handle`] then makes [`Call`]s on a
//! client, whose clock and network are a [`Host`].

mod build;
mod call;
mod ffi;

pub use build::{Built, Layout, Recipe, ReferenceClient, Source, Toolchain};
pub use call::*;
pub use ffi::{Defaults, Handle, Host, Library, Message, Plant, Unsupported};
