//! The folder that a report goes to.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::json::Report;

type Render = fn(&Report) -> String;

const FILES: [(&str, Render); 3] =
    [("report.html", Report::html), ("report.json", Report::json), ("junit.xml", Report::junit)];

/// Makes sure that a report can be written, and removes the last, which a run that goes wrong
/// would otherwise leave to pass for its own.
pub fn clear(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| draft(folder, ""))
        .with_context(|| format!("cannot write a report to {}", folder.display()))?;
    remove(folder)
}

/// All three files appear whole, or none does.
pub fn write(report: &Report, folder: &Path) -> Result<()> {
    let failed = |name| format!("cannot write {}", folder.join(name).display());
    let mut drafts = Vec::new();
    for (name, render) in FILES {
        drafts.push((name, draft(folder, &render(report)).with_context(|| failed(name))?));
    }
    let named = drafts.into_iter().try_for_each(|(name, file)| {
        let persisted = file.persist(folder.join(name)).map_err(io::Error::from);
        persisted.map(drop).with_context(|| failed(name))
    });
    named.inspect_err(|_| _ = remove(folder))
}

fn remove(folder: &Path) -> Result<()> {
    let remove = |(name, _)| match fs::remove_file(folder.join(name)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot replace {}", folder.join(name).display()))
        }
        _ => Ok(()),
    };
    // All are tried, whichever fails.
    FILES.map(remove).into_iter().collect()
}

/// A whole file that has yet to get its name, and is removed if it never does.
pub fn draft(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    // As readable as the user's other files, which a temporary file is not by default.
    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.as_file_mut().write_all(text.as_bytes())?;
    // Some file systems say only now that they are full.
    file.as_file().sync_all()?;
    Ok(file)
}
