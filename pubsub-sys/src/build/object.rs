//! One compiled unit, reused for as long as every file that went into it is unchanged.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, mem};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::files::{Snapshot, changed_at, digest};
use super::lookups::Lookups;
use super::plan::Unit;

/// The last compile of a unit.
#[derive(Serialize, Deserialize)]
struct Record {
    path: PathBuf,
    size: u64,
    inputs: Vec<(PathBuf, u128)>,
    lookups: Lookups,
}

impl Record {
    fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.path.metadata().is_ok_and(|about| about.len() == self.size)
            && self.inputs.iter().all(|(file, digest)| snapshot.digest(file) == Some(*digest))
            && self.lookups.are_current(snapshot)
    }
}

pub struct Object {
    /// No two compiles share a path, so the path identifies the contents.
    pub path: PathBuf,
    /// The source, and every header that it included.
    pub inputs: Vec<PathBuf>,
    _in_use: Entry,
}

impl Object {
    /// Compiles the unit unless the cache has it. `None` if one of its files changed meanwhile.
    pub fn obtain(
        unit: &Unit,
        compiler: &Compiler,
        cache: &Cache,
        snapshot: &Snapshot,
    ) -> Result<Option<Self>> {
        let entry = cache.entry("object", (compiler, unit, snapshot.digest(&unit.source)))?;
        let _filling = entry.lock()?;
        let record = match entry.read::<Record>().filter(|record| record.is_current(snapshot)) {
            Some(record) => Some(record),
            None => compile(unit, compiler, cache, &entry, snapshot)?,
        };
        Ok(record.map(|Record { path, inputs, .. }| Self {
            path,
            inputs: inputs.into_iter().map(|(file, _)| file).collect(),
            _in_use: entry,
        }))
    }
}

fn compile(
    unit: &Unit,
    compiler: &Compiler,
    cache: &Cache,
    entry: &Entry,
    snapshot: &Snapshot,
) -> Result<Option<Record>> {
    // The object is never renamed, because gcov's files go by the path that it was compiled to.
    // The record, written last, is what makes it part of the cache.
    let folder = tempfile::Builder::new().prefix("").rand_bytes(12).tempdir_in(&entry.folder)?;
    let path = folder.path().join(unit.source.file_name().unwrap_or_default()).with_extension("o");
    let started = SystemTime::now();
    compiler.compile(&unit.source, &unit.flags, &path)?;

    let listed = fs::read(path.with_extension("d")).context("the compiler listed no headers")?;
    let saved =
        |file: &Path| changed_at(file).is_some_and(|at| started < at && at <= SystemTime::now());
    let mut inputs = Vec::new();
    for file in prerequisites(&listed) {
        let digest = digest(&file);
        // The build's other units must have seen the same contents too.
        match digest {
            Some(digest) if !saved(&file) && snapshot.digest(&file) == Some(digest) => {
                inputs.push((file, digest));
            }
            _ => return Ok(None),
        }
    }
    let files = inputs.iter().map(|(file, _)| file.as_path());
    let lookups = Lookups::of(files, &unit.flags, compiler, cache, snapshot)?;
    if lookups.found().any(saved) {
        return Ok(None);
    }
    let record = Record { size: path.metadata()?.len(), path, inputs, lookups };
    entry.charge(&folder.keep())?;
    entry.write(&record)?;
    Ok(Some(record))
}

/// The files in the first rule of a compiler's depfile, whose quoting is make's.
fn prerequisites(depfile: &[u8]) -> Vec<PathBuf> {
    let mut words = Vec::new();
    let mut word = Vec::new();
    let mut rest = depfile;
    loop {
        rest = match rest {
            [b'\\', letter @ (b' ' | b'\t' | b'#'), rest @ ..]
            | [b'$', letter @ b'$', rest @ ..] => {
                word.push(*letter);
                rest
            }
            [b'\\', b'\n', rest @ ..] | [b' ', rest @ ..] => {
                words.push(mem::take(&mut word));
                rest
            }
            [] | [b'\n', ..] => break,
            [letter, rest @ ..] => {
                word.push(*letter);
                rest
            }
        };
    }
    words.push(word);
    let files = words.into_iter().filter(|word| !word.is_empty()).skip(1);
    files.map(|file| OsString::from_vec(file).into()).collect()
}
