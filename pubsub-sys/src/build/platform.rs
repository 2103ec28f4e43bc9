//! What differs from board to board in a build.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::Result;
use client_api::Board;

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::core_headers::CoreHeaders;
use super::recipe::Recipe;
use super::shimmed;

pub struct Platform {
    /// For every unit. They follow the user's `CXXFLAGS`, and so win.
    pub flags: Vec<OsString>,
    /// For our own C++, which is in this dialect too.
    pub dialect: &'static str,
    /// For the library's sources and `api`, after their own.
    pub library_flags: Vec<OsString>,
    /// For those of them that are C++, before the dialect.
    pub cpp_flags: Vec<OsString>,
    /// For `api` alone.
    pub api_flags: Vec<OsString>,
    /// What the board's core defines, beside `ARDUINO`. The user's defines replace them.
    pub defines: Vec<String>,
    /// The one unit of ours that includes the library's header.
    pub api: PathBuf,
    /// The other units of the glue, and those of the shim or the core.
    pub sources: Vec<PathBuf>,
    /// The folders of the cache that hold them.
    pub ours: Vec<Entry>,
    pub link_flags: Vec<OsString>,
    /// The name of the linked file. For a board, its stem is the board's name.
    pub output: String,
}

impl Platform {
    pub fn of(
        recipe: &Recipe,
        core: &CoreHeaders,
        compiler: &Compiler,
        cache: &Cache,
    ) -> Result<Self> {
        match recipe.board {
            Board::Host | Board::Esp8266 | Board::Esp32 => {
                shimmed::platform(recipe, core, compiler, cache)
            }

            Board::Avr => super::avr::platform(recipe, compiler, cache),
        }
    }
}

pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].into_iter().collect()
}
