//! Chooses the table that a run is judged by.

use anyhow::{Result, bail, ensure};

use super::file;
use super::table::{Ledger, Table};
use conform_harness::subject::Identity;
use conform_harness::{Names, canonical};
use conform_sandbox::printable;

/// The table of a library with no name, where upstream's is taken.
const UNNAMED: &str = "unnamed";

impl Ledger {
    /// With `creating`, the table may be a new one, which `bless` will add.
    pub fn select(
        &self,
        subject: Option<&str>,
        library: Option<&Identity>,
        creating: bool,
    ) -> Result<Table> {
        let id = match (subject, library) {
            (Some(subject), _) => self.named(subject, creating)?,
            (None, Some(library)) => self.for_library(library, creating),
            (None, None) => self.by_default()?,
        };
        Ok(self.table(&id).cloned().unwrap_or_else(|| Table::empty(id, &self.path)))
    }

    pub(super) fn subjects(&self) -> Names<'_, ()> {
        Names::plain(
            "subject",
            self.tables.iter().map(|table| table.id.as_str()).chain(self.built_in.clone()),
        )
    }

    fn named(&self, subject: &str, creating: bool) -> Result<String> {
        let id = canonical(subject);
        ensure!(!id.is_empty(), "--subject needs a name");
        if !creating && let Err(complaint) = self.subjects().find(subject) {
            bail!("{}: {}", file::shown(&self.path), printable(&complaint));
        }
        Ok(id)
    }

    fn by_default(&self) -> Result<String> {
        match (&self.tables[..], &self.default) {
            ([only], _) => Ok(only.id.clone()),
            (_, Some(default)) => Ok(default.clone()),
            ([], None) => Ok(self.built_in[0].to_owned()),
            (tables, None) => bail!(
                "{} has several subjects and no `default`; name a library with --library, or one of these with \
                 --subject: {}",
                file::shown(&self.path),
                printable(
                    &tables.iter().map(|table| table.id.as_str()).collect::<Vec<_>>().join(", ")
                )
            ),
        }
    }

    fn for_library(&self, library: &Identity, creating: bool) -> String {
        // A built-in subject's table never describes a user's library.
        if let [only] = &self.tables[..]
            && !self.built_in.contains(&only.id.as_str())
        {
            return only.id.clone();
        }
        let name = library.name.as_deref().map(canonical).filter(|name| !name.is_empty());
        let own = match &name {
            Some(name) => self.best_match(name, library.version.as_deref()),
            None => self.table(UNNAMED),
        };
        match (own, self.table(self.upstream)) {
            (Some(table), _) => table.id.clone(),
            (None, Some(upstream)) if !creating => upstream.id.clone(),
            (None, Some(_)) => self.unused_id(name.as_deref().unwrap_or(UNNAMED)),
            (None, None) => self.unused_id(name.as_deref().unwrap_or(self.upstream)),
        }
    }

    /// Of the tables with that name, the first for this version, else for any version, else upstream's, else the first.
    fn best_match(&self, name: &str, version: Option<&str>) -> Option<&Table> {
        let has_name = |table: &&Table| match &table.name {
            Some(own) => canonical(own) == name,
            None => table.id == name && !self.built_in.contains(&name),
        };
        let version = version.map(canonical);
        self.tables.iter().filter(has_name).min_by_key(|table| {
            (
                table.version.as_deref().map(canonical) != version,
                table.version.is_some(),
                table.id != self.upstream,
            )
        })
    }

    fn unused_id(&self, name: &str) -> String {
        let mut id = name.to_owned();
        while self.built_in.contains(&id.as_str()) || self.table(&id).is_some() {
            id.push_str("-fork");
        }
        id
    }
}
