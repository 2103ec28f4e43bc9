//! Asks git which commit a library is at.

use std::path::Path;
use std::process::Command;

/// Pathspecs, which match at any depth.
const SOURCES: [&str; 7] = ["--", "*.h", "*.hh", "*.hpp", "*.c", "*.cc", "*.cpp"];
/// A git hook is given these, and they would name its repository for any folder.
const OF_ANOTHER_REPOSITORY: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub struct Commit {
    pub id: String,
    /// A tracked file in the folder differs from the commit, or a source file there is new.
    pub has_changes: bool,
}

impl Commit {
    /// `None` without git, or if it tracks none of the folder's sources, as with a download inside a project.
    pub fn of(folder: &Path) -> Option<Self> {
        let sources = |options: &[&str]| git(folder, &[&["ls-files"], options, &SOURCES].concat());
        sources(&[]).filter(|tracked| !tracked.is_empty())?;
        let id = git(folder, &["rev-parse", "--verify", "HEAD"])?;
        let edited = git(folder, &["status", "--porcelain", "--untracked-files=no", "--", "."])?;
        let added = sources(&["--others", "--exclude-standard"])?;
        Some(Self { id, has_changes: !edited.is_empty() || !added.is_empty() })
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    for name in OF_ANOTHER_REPOSITORY {
        git.env_remove(name);
    }
    // Otherwise `status` rewrites the index, and may start a monitor that writes beside it.
    git.args(["--no-optional-locks", "-c", "core.fsmonitor="]);
    let output = git.arg("-C").arg(folder).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
