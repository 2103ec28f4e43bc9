//! What a build needs to know about a file: its contents, its age, and whether it is there.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_128;

/// Files as one build first saw them, so that it looks at a shared header once.
#[derive(Default)]
pub struct Snapshot {
    digests: Mutex<HashMap<OsString, Option<u128>>>,
    kinds: Mutex<HashMap<OsString, Option<bool>>>,
}

impl Snapshot {
    pub fn digest(&self, file: &Path) -> Option<u128> {
        let mut known = self.digests.lock().expect("nothing panics under this lock");
        *known.entry(file.into()).or_insert_with(|| digest(file))
    }

    /// `None` if nothing is there.
    pub fn is_file(&self, path: &Path) -> Option<bool> {
        let mut known = self.kinds.lock().expect("nothing panics under this lock");
        *known.entry(path.into()).or_insert_with(|| Some(path.metadata().ok()?.is_file()))
    }
}

pub fn digest(file: &Path) -> Option<u128> {
    fs::read(file).ok().map(|contents| xxh3_128(&contents))
}

/// When the file last changed. Unlike its modification time, this cannot be set back.
pub fn changed_at(file: &Path) -> Option<SystemTime> {
    let about = file.metadata().ok()?;
    let since = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + since)
}

/// Fails for UTF-16 and UTF-32, with or without a byte order mark. A file that cannot be read passes.
pub fn refuse_wide_text(file: &Path) -> Result<()> {
    let contents = fs::read(file).unwrap_or_default();
    let is_wide =
        matches!(contents[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]);
    ensure!(!is_wide, "{} is in UTF-16 or UTF-32: save it as UTF-8", file.display());
    Ok(())
}
