//! Chooses the table that a run is judged by.

use anyhow::{Result, bail, ensure};

use super::{BUILT_IN, Ledger, Table, file};
use crate::names::{Names, canonical};
use conform_sandbox::printable;

const STAND_IN: &str = "sample";
const UPSTREAM: &str = "pubsubclient";
/// The table of a library with no name, where `UPSTREAM` is taken.
const UNNAMED: &str = "unnamed";

/// What a library's `library.properties` says of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity<'a> {
    pub name: Option<&'a str>,
    pub version: Option<&'a str>,
}

impl Ledger {
    /// With `creating`, the table may be a new one, which `bless` will add.
    pub fn select(
        &self,
        subject: Option<&str>,
        library: Option<Identity>,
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
        Names::plain("subject", self.tables.iter().map(|table| table.id.as_str()).chain(BUILT_IN))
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
            ([], None) => Ok(STAND_IN.to_owned()),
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

    fn for_library(&self, library: Identity, creating: bool) -> String {
        // A built-in subject's table never describes a user's library.
        if let [only] = &self.tables[..]
            && !BUILT_IN.contains(&only.id.as_str())
        {
            return only.id.clone();
        }
        let name = library.name.map(canonical).filter(|name| !name.is_empty());
        let own = match &name {
            Some(name) => self.best_match(name, library.version),
            None => self.table(UNNAMED),
        };
        match (own, self.table(UPSTREAM)) {
            (Some(table), _) => table.id.clone(),
            (None, Some(upstream)) if !creating => upstream.id.clone(),
            (None, Some(_)) => self.unused_id(name.as_deref().unwrap_or(UNNAMED)),
            (None, None) => self.unused_id(name.as_deref().unwrap_or(UPSTREAM)),
        }
    }

    /// Of the tables with that name, the first for this version, else for any version, else upstream's, else the first.
    fn best_match(&self, name: &str, version: Option<&str>) -> Option<&Table> {
        let has_name = |table: &&Table| match &table.name {
            Some(own) => canonical(own) == name,
            None => table.id == name && !BUILT_IN.contains(&name),
        };
        let version = version.map(canonical);
        self.tables.iter().filter(has_name).min_by_key(|table| {
            (
                table.version.as_deref().map(canonical) != version,
                table.version.is_some(),
                table.id != UPSTREAM,
            )
        })
    }

    fn unused_id(&self, name: &str) -> String {
        let mut id = name.to_owned();
        while BUILT_IN.contains(&id.as_str()) || self.table(&id).is_some() {
            id.push_str("-fork");
        }
        id
    }
}
