//! Our own C++, which the binary carries so that it needs no checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

use super::cache::{Cache, Entry};

static CPP: Dir = include_dir!("$CARGO_MANIFEST_DIR/cpp");

/// The text of each file in a folder, by its path there.
pub type Files = BTreeMap<PathBuf, String>;

/// Unpacks one folder of `cpp/` into the cache.
pub fn unpack(name: &str, cache: &Cache) -> Result<Entry> {
    store(name, &read(name)?, cache)
}

/// One folder of `cpp/`.
pub fn read(name: &str) -> Result<Files> {
    let folder = CPP.get_dir(name).with_context(|| format!("cpp/{name} is not embedded"))?;
    let read = |file: &File| {
        let text = String::from_utf8_lossy(file.contents());
        Ok((file.path().strip_prefix(name)?.to_owned(), text.into_owned()))
    };
    files(folder).into_iter().map(read).collect()
}

/// Writes the files to the cache, and mends any there that differs.
pub fn store(name: &str, files: &Files, cache: &Cache) -> Result<Entry> {
    let entry = cache.entry(name, files)?;
    let _filling = entry.lock()?;
    for (path, contents) in files {
        let path = entry.folder.join(path);
        if !fs::read(&path).is_ok_and(|found| found == contents.as_bytes()) {
            fs::create_dir_all(path.parent().unwrap_or(&entry.folder))?;
            entry.replace(&path, |draft| Ok(fs::write(draft, contents)?))?;
        }
    }
    Ok(entry)
}

fn files(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}
