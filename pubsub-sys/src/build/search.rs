//! Looking through a tree of any size for copies of the client, within fixed limits.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::class::{Class, USUAL_HEADER};
use super::listing::{is_header, is_left_out};
use super::tokens;

const DEEPEST: usize = 8;
const MOST_ENTRIES: usize = 100_000;
const MOST_HEADERS_READ: usize = 2_000;
const LARGEST_HEADER: u64 = 256 << 10;
/// Where PlatformIO puts a project's dependencies, now and before its version 4.
const HIDDEN_LIBRARIES: [&str; 2] = [".pio/libdeps", ".piolibdeps"];

/// The headers below a folder, nearest first.
pub struct Tree {
    headers: Vec<PathBuf>,
    /// False if it holds too much to be listed.
    pub is_whole: bool,
}

impl Tree {
    pub fn of(top: &Path) -> Self {
        let (mut headers, mut seen, mut room) = (Vec::new(), HashSet::new(), MOST_ENTRIES);
        let mut folders = VecDeque::from([(top.to_owned(), 0)]);
        while let Some((folder, depth)) = folders.pop_front().filter(|_| room > 0) {
            // Links can lead to one folder twice, or in a circle.
            let Some(folder) = folder.canonicalize().ok().filter(|it| seen.insert(it.clone()))
            else {
                continue;
            };
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let mut entries: Vec<_> = entries.take(room).collect();
            room -= entries.len();
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            let mut below = Vec::new();
            for entry in entries {
                let (name, path) = (entry.file_name(), entry.path());
                let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
                if HIDDEN_LIBRARIES.iter().any(|hidden| Path::new(hidden).starts_with(&name)) {
                    below.extend(HIDDEN_LIBRARIES.map(|hidden| folder.join(hidden)));
                } else if is_left_out(&name) || name == "node_modules" {
                    continue;
                } else if is_header(&path) && (is_file || path.is_file()) {
                    headers.push(path);
                } else if !is_file {
                    below.push(path);
                }
            }
            folders.extend(below.into_iter().filter(|_| depth < DEEPEST).map(|it| (it, depth + 1)));
        }
        Self { headers, is_whole: room > 0 }
    }

    /// The header of each copy of the client.
    pub fn clients(&self) -> Vec<PathBuf> {
        let (usual, mut others): (Vec<_>, Vec<_>) =
            self.headers.iter().partition(|header| header.ends_with(USUAL_HEADER));
        // What lies beside or below the usual header is a part of that copy.
        let taken: HashSet<_> = usual.iter().filter_map(|header| header.parent()).collect();
        others.retain(|header| !header.ancestors().any(|folder| taken.contains(folder)));
        others.sort_by_cached_key(|header| !has_likely_name(header));
        others.truncate(MOST_HEADERS_READ);
        others.retain(|header| header.metadata().is_ok_and(|about| about.len() <= LARGEST_HEADER));

        let renamed: Vec<_> =
            others.into_iter().filter_map(|it| Some((it, Class::client_in(it)?.name))).collect();
        let wraps_another = |header: &Path, own: &str| {
            let text = tokens::read(header);
            let tokens = tokens::split(&text);
            renamed.iter().any(|(_, name)| name != own && tokens.contains(&name.as_str()))
        };
        let copies = renamed.iter().filter(|(header, name)| !wraps_another(header, name));
        let mut found: Vec<_> = usual.into_iter().chain(copies.map(|it| it.0)).cloned().collect();
        found.sort();
        found
    }

    /// The nearest folder in which `#include` would find `name`.
    pub fn folder_with(&self, name: &Path) -> Option<&Path> {
        let header = self.headers.iter().find(|header| header.ends_with(name))?;
        header.ancestors().nth(name.components().count())
    }
}

/// This only decides which headers are read first.
fn has_likely_name(header: &Path) -> bool {
    let name = header.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.contains("pubsub") || name.contains("mqtt")
}
