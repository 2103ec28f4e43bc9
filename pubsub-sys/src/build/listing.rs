//! The sources and headers in a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

const SOURCE_EXTENSIONS: [&str; 4] = ["cpp", "cc", "cxx", "c"];
const HEADER_EXTENSIONS: [&str; 8] = ["h", "hpp", "hh", "hxx", "inc", "inl", "ipp", "tpp"];
const NOT_THE_LIBRARY: [&str; 5] = ["example", "examples", "extras", "test", "tests"];
/// How many parts an `#include`'s path may have for a new header to be seen shadowing it. The
/// limit keeps a huge include folder from slowing every run.
const INCLUDE_DEPTH: usize = 4;

/// The C and C++ files in `folder`, down to `depth`; none if there is no such folder.
pub fn sources(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for item in walk(folder, depth) {
        match item {
            Ok(item) if has_extension(item.path(), &SOURCE_EXTENSIONS) && item.path().is_file() => {
                found.push(item.into_path());
            }
            // A missing folder or a dangling link holds no code; one that we may not read might.
            Err(error) if error.path().is_none_or(Path::exists) => {
                return Err(error).with_context(|| format!("cannot list {}", folder.display()));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// The files that an `#include` could find in `folder`. Standard headers have no extension.
pub fn headers(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walk(folder, INCLUDE_DEPTH).flatten().filter(|item| item.file_type().is_file());
    let can_be_included = |item: &DirEntry| {
        is_header(item.path()) || item.depth() == 1 && item.path().extension().is_none()
    };
    files.filter(can_be_included).map(DirEntry::into_path)
}

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let belongs = |item: &DirEntry| item.depth() == 0 || !is_left_out(item.file_name());
    let all = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name();
    all.into_iter().filter_entry(belongs)
}

/// Whether a file or folder of this name is no part of a library.
pub fn is_left_out(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.') || NOT_THE_LIBRARY.contains(&name.as_str())
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADER_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|one| found.eq_ignore_ascii_case(one)))
}
