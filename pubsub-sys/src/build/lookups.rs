//! The paths at which a compiler may have looked for a header. Its depfile lists only those that it
//! read, but a file that comes or goes at another can change a `__has_include`, or shadow a header.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::compiler::Compiler;
use super::files::Snapshot;

/// Each path, and whether it was a file; `None` if nothing was there.
#[derive(Serialize, Deserialize)]
pub struct Lookups(Vec<(PathBuf, Option<bool>)>);

impl Lookups {
    /// For a compile with these flags, which read these inputs.
    pub fn of<'a>(
        inputs: impl Iterator<Item = &'a Path>,
        flags: &[OsString],
        compiler: &Compiler,
        cache: &Cache,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let (mut all, given) = compiler.include_folders(flags, cache)?;
        // A depfile may give the compiler's own headers by their real paths.
        let builtin = all.iter().filter(|folder| !given.contains(folder));
        let real = builtin.filter_map(|folder| folder.canonicalize().ok());
        all.extend(real.filter(|folder| !all.contains(folder)).collect::<Vec<_>>());
        let builtin: Vec<_> = all.iter().filter(|folder| !given.contains(folder)).collect();
        let mut paths = BTreeSet::new();
        let mut look = |folder: &Path, name: &Path| {
            // One missing folder stands for all that it would hold.
            let path = folder.join(name);
            let is_missing =
                |path: &&Path| !path.as_os_str().is_empty() && snapshot.is_file(path).is_none();
            paths
                .insert(path.ancestors().take_while(is_missing).last().unwrap_or(&path).to_owned());
        };
        // A define can name a header for any file.
        let in_flags = flags.iter().flat_map(|flag| header_names(&flag.to_string_lossy()));
        let mut shared: Vec<_> = in_flags.collect();
        let mut own_folders = BTreeSet::new();
        for input in inputs {
            for name in all.iter().filter_map(|folder| input.strip_prefix(folder).ok()) {
                given.iter().for_each(|folder| look(folder, name));
            }
            if !builtin.iter().any(|folder| input.starts_with(folder)) {
                let text = String::from_utf8_lossy(&fs::read(input)?).replace("\r\n", "\n");
                let text = text.replace("\\\n", "");
                let directives = text.lines().filter(|line| line.contains('#'));
                shared.extend(directives.flat_map(header_names));
                own_folders.extend(input.parent());
            }
        }
        for folder in all.iter().map(PathBuf::as_path).chain(own_folders) {
            shared.iter().for_each(|name| look(folder, name));
        }
        let seen = |path: PathBuf| (path.clone(), snapshot.is_file(&path));
        Ok(Self(paths.into_iter().map(seen).collect()))
    }

    pub fn are_current(&self, snapshot: &Snapshot) -> bool {
        self.0.iter().all(|(path, seen)| snapshot.is_file(path) == *seen)
    }

    /// The files that were there.
    pub fn found(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, seen)| *seen == Some(true)).map(|(path, _)| path.as_path())
    }
}

/// Whatever is in quotes or angle brackets, since a macro may carry it to `__has_include`.
fn header_names(line: &str) -> Vec<PathBuf> {
    let quoted = line.split('"').skip(1).step_by(2);
    let bracketed = line.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    quoted.chain(bracketed).filter(|name| !name.is_empty()).map(PathBuf::from).collect()
}
