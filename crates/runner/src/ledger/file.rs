//! The ledger on disk.

use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use conform_sandbox::printable;

const MAX_BYTES: usize = 1 << 20;
const MAX_LOCK_BYTES: usize = 16 << 20;
const MAX_LINKS: usize = 40;

pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

pub fn check_size(bytes: usize, path: &Path) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "{}: a ledger may hold at most 1 MiB", shown(path));
    Ok(())
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let text = read_at_most(path, MAX_BYTES)?;
    check_size(text.as_ref().map_or(0, String::len), path).map(|()| text)
}

/// Empty if there is no such file.
pub fn read_lock(path: &Path) -> Result<String> {
    let text = read_at_most(path, MAX_LOCK_BYTES)?.unwrap_or_default();
    ensure!(text.len() <= MAX_LOCK_BYTES, "{}: a lock file may hold at most 16 MiB", shown(path));
    Ok(text)
}

/// One byte more than the limit shows that it is passed.
fn read_at_most(path: &Path, limit: usize) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read the ledger {}", shown(path)))?,
    };
    if bytes.len() > limit {
        bytes.fill(b' ');
    }
    String::from_utf8(bytes)
        .map(Some)
        .with_context(|| format!("{}: save the ledger as UTF-8", shown(path)))
}

/// The sole right to replace a ledger, until dropped.
pub struct Locked {
    folder: PathBuf,
    target: PathBuf,
    _lock: File,
}

impl Locked {
    /// Locks the folder, since the file may not exist yet and is replaced by each write.
    pub fn new(path: &Path) -> Result<Self> {
        let target = follow_links(std::path::absolute(path)?)?;
        let folder = target.parent().context("it is not a file")?.to_owned();
        fs::create_dir_all(&folder)?;
        let lock = File::open(&folder)?;
        lock.lock()?;
        Ok(Self { folder, target, _lock: lock })
    }

    /// The right to replace a file that goes with the ledger.
    pub fn beside(&self, path: &Path) -> Result<Self> {
        let target = follow_links(std::path::absolute(path)?)?;
        Ok(Self {
            folder: target.parent().context("it is not a file")?.to_owned(),
            target,
            _lock: self._lock.try_clone()?,
        })
    }

    pub fn replace(&self, text: &str) -> Result<()> {
        // The umask narrows this mode, as for any new file.
        let mode = Permissions::from_mode(0o666);
        let mut draft = tempfile::Builder::new()
            .prefix(".ledger-")
            .permissions(mode)
            .tempfile_in(&self.folder)?;
        if let Ok(old) = fs::metadata(&self.target) {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.target)?;
        Ok(())
    }
}

/// Unlike `canonicalize`, this follows a link to a file that is yet to be made.
fn follow_links(mut path: PathBuf) -> Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("its symbolic links form a loop")
}

/// How the ledger at `ledger` names `path`, so that the two can move together.
pub fn relative_to(ledger: &Path, path: &Path) -> PathBuf {
    let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
    let from_ledger = || pathdiff::diff_paths(real(path)?, real(ledger.parent()?)?);
    from_ledger().map_or_else(|| path.to_owned(), |relative| Path::new(".").join(relative))
}
