//! The files that a compiler's flags name, and that no depfile lists: response files, specs and the like.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::files::digest;

/// The options whose file holds further options.
const NESTING: [&str; 3] = ["-specs", "--specs", "--config"];

/// Each with the hash of its contents.
#[derive(Debug, Default, Hash)]
pub struct FlagFiles(BTreeMap<PathBuf, Option<u128>>);

impl FlagFiles {
    pub fn named_by(flags: &[OsString]) -> Self {
        let mut files = Self::default();
        files.add(flags.iter().map(|flag| flag.to_string_lossy().into_owned()).collect(), None);
        files
    }

    /// What was built after an edit must not be kept under the hash from before it.
    pub fn check_unchanged(&self) -> Result<()> {
        for (file, before) in &self.0 {
            let name = file.display();
            ensure!(digest(file) == *before, "{name}, named in CXXFLAGS, changed during the run");
        }
        Ok(())
    }

    /// Any part of a flag may be a file. `within` is the folder of the file that holds the flags.
    fn add(&mut self, flags: Vec<String>, within: Option<&Path>) {
        let mut previous = "";
        for flag in &flags {
            // The linker writes this file.
            if flag.contains("-Map") {
                continue;
            }
            let value = flag.split_once('=').map(|(_, value)| value);
            for part in [flag.as_str()].into_iter().chain(value).chain(flag.split(',')) {
                let nests = part.starts_with(['@', '<'])
                    || NESTING.iter().any(|option| flag.starts_with(option) || previous == *option);
                // A specs file says `%include <name>`.
                let name = Path::new(part.trim_start_matches(['@', '<']).trim_end_matches('>'));
                self.add_file(name, nests);
                if let Some(folder) = within {
                    self.add_file(&folder.join(name), nests);
                }
            }
            previous = flag;
        }
    }

    fn add_file(&mut self, file: &Path, nests: bool) {
        let Some(file) = file.canonicalize().ok().filter(|file| file.is_file()) else { return };
        if self.0.insert(file.clone(), digest(&file)).is_none() && nests {
            let text = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
            // A compiler does not quote quite as a shell does, so both readings count.
            let words = text.split_whitespace().map(str::to_owned);
            self.add(shlex::Shlex::new(&text).chain(words).collect(), file.parent());
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use xxhash_rust::xxh3::Xxh3Default;

    use super::*;

    fn hash(files: &FlagFiles) -> u128 {
        let mut hasher = Xxh3Default::new();
        std::hash::Hash::hash(files, &mut hasher);
        hasher.digest128()
    }

    #[rstest]
    #[case("'@DIR/edited'", "")]
    #[case("'@DIR/outer'", "-O0 '@DIR/edited' '@DIR/outer'")]
    #[case("'@DIR/outer'", "-specs \"DIR/edited\"")]
    #[case("'-Wp,@DIR/edited'", "")]
    #[case("'-fsanitize-ignorelist=DIR/edited'", "")]
    #[case("'-specs=DIR/outer'", "%include <edited>")]
    #[case("--config 'DIR/outer'", "# it's ours\n@edited")]
    fn an_edit_changes_the_hash(#[case] flags: &str, #[case] outer: &str) {
        let folder = tempfile::Builder::new().prefix("my flags").tempdir().unwrap();
        let placed = |text: &str| text.replace("DIR", folder.path().to_str().unwrap());
        let flags: Vec<_> = shlex::Shlex::new(&placed(flags)).map(OsString::from).collect();
        fs::write(folder.path().join("outer"), placed(outer)).unwrap();
        fs::write(folder.path().join("edited"), "-DA=1").unwrap();
        let before = FlagFiles::named_by(&flags);
        assert_eq!(hash(&before), hash(&FlagFiles::named_by(&flags)));

        fs::write(folder.path().join("edited"), "-DA=2").unwrap();
        assert_ne!(hash(&before), hash(&FlagFiles::named_by(&flags)));
        assert!(before.check_unchanged().is_err());
    }
}
