//! Names as people type them.

use std::collections::HashMap;

/// The spelling by which keys and ids are compared.
pub fn canonical(typed: &str) -> String {
    typed.trim().to_lowercase()
}

/// A closed set of names, each standing for a `T`.
pub struct Names<'a, T> {
    what: &'static str,
    by_spelling: HashMap<String, (&'a str, T)>,
}

impl<'a, T: Copy> Names<'a, T> {
    pub fn new(what: &'static str, names: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Self {
            what,
            by_spelling: names.into_iter().map(|entry| (canonical(entry.0), entry)).collect(),
        }
    }

    /// The proper spelling of `typed` with what it stands for, or else a complaint.
    pub fn find(&self, typed: &str) -> Result<(&'a str, T), String> {
        self.by_spelling.get(&canonical(typed)).copied().ok_or_else(|| self.unknown(typed))
    }

    fn unknown(&self, typed: &str) -> String {
        // The distance takes quadratic time, and no valid name is this long.
        let typed: String = typed.chars().take(200).collect();
        let spelling = canonical(&typed);
        let distances = self
            .by_spelling
            .iter()
            .map(|(key, (name, _))| (strsim::osa_distance(&spelling, key), name));
        let hint = distances
            .min()
            .map(|(_, name)| format!("; the nearest is `{name}`"))
            .unwrap_or_default();
        format!("unknown {} `{typed}`{hint}", self.what)
    }
}

impl<'a> Names<'a, ()> {
    pub fn plain(what: &'static str, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(what, names.into_iter().map(|name| (name, ())))
    }
}
