//! Those of `library.json`'s `build.flags` that mean the same on a host as on a board.

use anyhow::{Context, Result};

/// These change what the code means. The rest choose a processor, warnings or optimisation.
const KEPT: [&str; 4] = ["-fpermissive", "-funsigned-char", "-fsigned-char", "-fwrapv"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildFlags {
    pub defines: Vec<String>,
    /// Relative to the library's root, as are the forced headers if they are there.
    pub includes: Vec<String>,
    pub forced_headers: Vec<String>,
    pub dialect: Option<String>,
    pub others: Vec<String>,
}

impl BuildFlags {
    pub fn parse(lines: &[&str]) -> Result<Self> {
        let mut words = Vec::new();
        // PlatformIO would run a line that starts with `!`.
        for line in lines.iter().filter(|line| !line.trim_start().starts_with('!')) {
            words
                .extend(shlex::split(line).with_context(|| format!("{line:?} has an open quote"))?);
        }
        let (mut flags, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let Some(option) =
                ["-D", "-U", "-I", "-include"].into_iter().find(|it| word.starts_with(it))
            else {
                if word.starts_with("-std=") && word.contains("++") {
                    flags.dialect = Some(word);
                } else if KEPT.contains(&word.as_str()) {
                    flags.others.push(word);
                }
                continue;
            };
            let attached = Some(word[option.len()..].trim().to_owned()).filter(|it| !it.is_empty());
            let value = attached.or_else(|| words.next());
            let value = value.with_context(|| format!("{option} has no value"))?;
            match option {
                "-D" => flags.defines.push(value),
                "-U" => flags.defines.retain(|it| it.split(['=', '(']).next() != Some(&value)),
                "-I" => flags.includes.push(value),
                // Only PlatformIO knows its variables.
                _ if value.contains('$') => {}
                _ => flags.forced_headers.push(value),
            }
        }
        Ok(flags)
    }
}
