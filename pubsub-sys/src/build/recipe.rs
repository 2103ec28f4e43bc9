//! What to build.

use std::path::PathBuf;

use client_api::Board;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// This project's reference client, with the defects that the recipe's `DEFECT_` defines select.
    Bundled,
    /// A library's root, its `src`, its header, or a folder with one copy below it.
    Folder(PathBuf),
}

/// The program around the library. Only AVR has more than the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sketch {
    Cases,
    /// A small one, whose size and speed are measured.
    Footprint,
    /// The same without the library.
    Bare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub source: Source,
    pub board: Board,
    /// For the host: build with the 32-bit `long` and pointers of a board.
    pub narrow: bool,
    pub sketch: Sketch,
    /// Searched after the shim and the library's own folders.
    pub includes: Vec<PathBuf>,
    /// Each `NAME` or `NAME=VALUE`. A later one replaces an earlier one of the same name.
    pub defines: Vec<String>,
    pub sanitize: bool,
    /// Whether UBSan checks dynamic types, which takes g++ half of its time.
    pub check_dynamic_types: bool,
}

impl Recipe {
    /// For the host, with no include folder or define.
    pub fn new(source: Source, sanitize: bool) -> Self {
        Self {
            source,
            board: Board::Host,
            narrow: false,
            sketch: Sketch::Cases,
            includes: Vec::new(),
            defines: Vec::new(),
            sanitize,
            check_dynamic_types: true,
        }
    }

    pub(super) fn has_32_bits(&self) -> bool {
        self.narrow || matches!(self.board, Board::Esp8266 | Board::Esp32)
    }
}
