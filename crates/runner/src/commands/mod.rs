//! What the command line can ask for, a module to each.

mod bless;
pub mod diff;
pub mod explore;
pub mod interop;
mod libtest;
pub mod replay;
mod setting;
pub mod suite;
