//! One test binary, so that the crate's tests cost one link.

mod api;
mod building;
mod cache;
mod defects;
mod faults;
mod layout;
mod support;
