//! A bounded store of folders, each named by a hash of all that determines its contents.
//!
//! Several processes may use it at once, and any may be killed: files appear by rename, an entry is
//! filled under one lock, and it is kept from eviction by another.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Default;

pub const CAPACITY: u64 = 256 << 20;

/// In each entry: locked shared by its users, and dated by the last of them.
const IN_USE: &str = ".in-use";
/// In each entry: locked by whoever is filling it.
const FILLING: &str = ".filling";
/// Beside the entries: a line for each addition, giving its bytes. It spares most builds a scan.
const USAGE: &str = "usage";

#[derive(Debug)]
pub struct Cache {
    /// A folder of our own inside the one that the user named, since eviction deletes from it.
    root: PathBuf,
    capacity: u64,
}

impl Cache {
    pub fn open(folder: &Path, capacity: u64) -> Result<Self> {
        let root = folder.join("pubsub-builds");
        let root = fs::create_dir_all(&root).and_then(|()| root.canonicalize());
        Ok(Self { root: root.with_context(|| unusable(folder))?, capacity })
    }

    /// The entry for `key`, which is empty if it is new.
    pub fn entry(&self, kind: &str, key: impl Hash) -> Result<Entry> {
        let mut hasher = Xxh3Default::new();
        (env!("CARGO_PKG_VERSION"), key).hash(&mut hasher);
        let folder = self.root.join(format!("{kind}-{:032x}", hasher.digest128()));
        let in_use = claim(&folder).with_context(|| unusable(&self.root))?;
        Ok(Entry { folder, _in_use: in_use })
    }

    /// The answer that `find` gave for `key` before, unless it is no longer `valid`.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Hash,
        valid: impl Fn(&T) -> bool,
        find: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let entry = self.entry("answer", key)?;
        if let Some(answer) = entry.read().filter(valid) {
            return Ok(answer);
        }
        let answer = find()?;
        entry.write(&answer)?;
        Ok(answer)
    }

    /// If the cache is over its capacity, evicts the least recently used entries.
    pub fn trim(&self) -> Result<()> {
        let mut usage = open_for_locking(&self.root.join(USAGE))?;
        let added = io::read_to_string(&usage)?;
        let total: u64 = added.lines().filter_map(|line| line.parse::<u64>().ok()).sum();
        if total <= self.capacity || usage.try_lock().is_err() {
            return Ok(());
        }
        usage.set_len(0)?;
        let folders = fs::read_dir(&self.root)?.flatten().map(|entry| entry.path());
        let mut entries: Vec<_> = (folders.filter(|folder| folder.is_dir()))
            .map(|folder| {
                let used = folder.join(IN_USE).metadata().and_then(|about| about.modified());
                (used.ok(), size(&folder), folder)
            })
            .collect();
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, folder) in entries {
            // Going well below the capacity puts the next scan off.
            if total > self.capacity / 4 * 3 && evict(&folder).is_ok() {
                total -= size;
            }
        }
        Ok(usage.write_all(format!("{total}\n").as_bytes())?)
    }
}

/// A folder in the cache, which is not evicted while this value lives.
#[derive(Debug)]
pub struct Entry {
    pub folder: PathBuf,
    _in_use: File,
}

impl Entry {
    /// Waits until nobody else is filling the entry. Others wait until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        let lock = open_for_locking(&self.folder.join(FILLING))?;
        lock.lock()?;
        Ok(lock)
    }

    /// The file of this name. If there is none, `make` writes it to the path that it is given.
    pub fn file(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.folder.join(name);
        // A power cut can leave a renamed file empty.
        let present = || path.metadata().is_ok_and(|about| about.len() > 0);
        if !present() {
            let _filling = self.lock()?;
            if !present() {
                self.replace(&path, make)?;
            }
        }
        Ok(path)
    }

    /// The entry's record, if it has a sound one.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join("record.json")).ok()?).ok()
    }

    pub fn write(&self, record: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(record)?;
        self.replace(&self.folder.join("record.json"), |draft| Ok(fs::write(draft, json)?))
    }

    /// Holds what `original` now holds, under its name. That file is no part of this entry's key, and may have changed.
    pub fn mirror(&self, original: &Path) -> Result<()> {
        let copy = self.folder.join(original.file_name().context("it is not a file")?);
        if fs::read(&copy).ok() == Some(fs::read(original)?) {
            return Ok(());
        }
        self.replace(&copy, |draft| {
            fs::remove_file(draft)?;
            // A copy may still be open for writing, in another thread's child, when it is run.
            Ok(fs::hard_link(original, draft).or_else(|_| fs::copy(original, draft).map(drop))?)
        })
    }

    /// Has `make` write a draft, then moves that to `path`.
    pub fn replace(&self, path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let draft = tempfile::NamedTempFile::new_in(&self.folder)?.into_temp_path();
        make(&draft)?;
        draft.persist(path)?;
        self.charge(path)
    }

    /// Counts a new file or folder of this entry against the capacity.
    pub fn charge(&self, path: &Path) -> Result<()> {
        let mut usage = open_for_locking(&self.folder.with_file_name(USAGE))?;
        // One more block stands for the entry's own folder.
        Ok(usage.write_all(format!("{}\n", size(path) + 4096).as_bytes())?)
    }
}

fn unusable(folder: &Path) -> String {
    format!("cannot use the cache in {} (PUBSUB_CONFORM_CACHE names another)", folder.display())
}

fn open_for_locking(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

/// Makes the folder if need be, and marks it as in use.
fn claim(folder: &Path) -> io::Result<File> {
    let path = folder.join(IN_USE);
    loop {
        let marker = match open_for_locking(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(folder)?;
                continue;
            }
            marker => marker?,
        };
        marker.lock_shared()?;
        // The entry may have been evicted while we waited.
        let locked = marker.metadata()?.ino();
        if path.metadata().is_ok_and(|current| current.ino() == locked) {
            marker.set_modified(SystemTime::now())?;
            return Ok(marker);
        }
    }
}

fn evict(folder: &Path) -> Result<()> {
    let marker = open_for_locking(&folder.join(IN_USE))?;
    marker.try_lock()?;
    // Renamed first, so that nobody finds half an entry.
    let doomed = folder.with_extension("evicted");
    fs::rename(folder, &doomed)?;
    Ok(fs::remove_dir_all(doomed)?)
}

/// The room that a file or folder takes, in whole blocks.
fn size(path: &Path) -> u64 {
    let contents = WalkDir::new(path).into_iter().filter_map(|item| item.ok()?.metadata().ok());
    contents.map(|about| about.len().next_multiple_of(4096)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_the_least_recently_used_but_nothing_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path(), 5 << 20).unwrap();
        let add = |key: u8| {
            let entry = cache.entry("test", key).unwrap();
            let path = entry.file("data", |draft| Ok(fs::write(draft, vec![key; 1 << 20])?));
            (entry, path.unwrap())
        };
        let (_held, oldest) = add(0);
        let mut paths = vec![oldest];
        paths.extend((1..6).map(|key| add(key).1));
        add(1);

        cache.trim().unwrap();
        let kept: Vec<_> = paths.iter().map(|path| path.exists()).collect();
        assert_eq!(kept, [true, true, false, false, false, true]);
        assert_eq!(fs::read(add(2).1).unwrap()[0], 2);
    }
}
