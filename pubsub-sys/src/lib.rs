//! Compiles a PubSubClient library for the host, loads it, and wraps it in a safe handle.
//!
//! [`Toolchain::build`] turns a [`Recipe`] into a cached shared object. [`Library::load`] opens it,
//! in a process started with [`Toolchain::worker_env`]. A [`Handle`] then makes calls on a
//! client, whose clock and network are a [`Host`].

#![deny(unsafe_code)]

mod build;
#[allow(unsafe_code)]
mod ffi;

pub use build::{Built, Layout, Recipe, ReferenceClient, Sketch, Source, Toolchain};
pub use ffi::{Handle, Host, Library, Message, Unsupported};
