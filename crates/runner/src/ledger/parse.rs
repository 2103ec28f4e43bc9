//! Reads a ledger's text, and refuses whatever it does not understand.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use client_api::Board;
use toml_edit::{Document, Item, Value};

use super::file;
use super::table::{Entry, GRAVE_KINDS, Ledger, Status, Table};
use conform_harness::{Capability, Catalog, FailureKind, Habit};
use conform_harness::{Names, canonical};
use conform_sandbox::printable;

impl Ledger {
    /// Reads `text` as the ledger at `path`, which need not exist.
    pub fn parse(text: &str, path: &Path, catalog: &Catalog) -> Result<Self> {
        file::check_size(text.len(), path)?;
        ledger(text, path, catalog)
    }

    pub fn load(path: &Path, catalog: &Catalog) -> Result<Self> {
        let text = file::read(path)?.with_context(|| {
            format!("the ledger {} does not exist; --bless creates it", file::shown(path))
        })?;
        Self::parse(&text, path, catalog)
    }
}

fn ledger(text: &str, path: &Path, catalog: &Catalog) -> Result<Ledger> {
    let reader = Reader {
        path,
        catalog,
        line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        findings: Names::plain("finding", catalog.findings.iter().map(|finding| finding.id)),
        cases: Names::new(
            "case",
            catalog.cases.iter().map(|case| (case.name.as_str(), case.finding)),
        ),
        capabilities: Names::new("capability", Capability::NAMED.iter().copied()),
        kinds: Names::new("kind of failure", GRAVE_KINDS.map(|kind| (kind.name(), kind))),
        statuses: Names::new("status", Status::NAMED.iter().copied()),
        finding_keys: Names::plain("key", ["status", "fails", "passes", "reason"]),
    };
    let document = Document::parse(text).map_err(|error| {
        let line = reader.line(error.span());
        let source: String =
            text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(120).collect();
        reader.error(line, format_args!("{}, in `{source}`", error.message()))
    })?;

    let mut ledger = Ledger {
        path: path.to_owned(),
        text: text.to_owned(),
        default: None,
        tables: Vec::new(),
        built_in: catalog.built_in.clone(),
        upstream: catalog.upstream,
    };
    let root = Field { key: "", line: 1, item: document.as_item() };
    let mut default = None;
    for (key, field) in reader.known_fields(root, &Names::plain("key", ["default", "subjects"]))? {
        match key {
            "default" => default = Some(field),
            _ => {
                ledger.tables = reader
                    .fields(field)?
                    .into_iter()
                    .map(|subject| reader.table(subject, false))
                    .collect::<Result<_>>()?
            }
        }
    }
    if let Some(field) = default {
        ledger.default =
            Some(reader.find(&ledger.subjects(), reader.text(field)?, field.line)?.0.to_owned());
    }
    Ok(ledger)
}

#[derive(Clone, Copy)]
struct Field<'d> {
    key: &'d str,
    line: usize,
    item: &'d Item,
}

struct Reader<'a> {
    path: &'a Path,
    catalog: &'a Catalog,
    line_ends: Vec<usize>,
    findings: Names<'static, ()>,
    cases: Names<'a, Option<&'static str>>,
    capabilities: Names<'static, Capability>,
    kinds: Names<'static, FailureKind>,
    statuses: Names<'static, Status>,
    finding_keys: Names<'static, ()>,
}

/// The ledger's own grammar.
impl Reader<'_> {
    fn table(&self, subject: Field, is_for_a_board: bool) -> Result<Table> {
        let of_any = ["lacks", "habits", "findings", "deviations"];
        let of_a_subject = ["name", "version", "library", "includes", "defines", "board", "boards"];
        let keys = of_a_subject.into_iter().filter(|_| !is_for_a_board).chain(of_any);
        let boards = Names::new("board", Board::ALL.map(|board| (board.name(), board)));
        let mut table = Table::empty(canonical(subject.key), self.path);
        for (key, field) in self.known_fields(subject, &Names::plain("key", keys))? {
            match key {
                "name" => table.name = Some(self.text(field)?.to_owned()),
                "version" => table.version = Some(self.text(field)?.to_owned()),
                "library" => table.library = Some(self.beside_ledger(self.text(field)?)),
                "includes" => {
                    table.includes = self.list(field, |folder, _| Ok(self.beside_ledger(folder)))?
                }
                "defines" => table.defines = self.list(field, |define, _| Ok(define.to_owned()))?,
                "board" => table.board = self.find(&boards, self.text(field)?, field.line)?.1,
                "boards" => {
                    for field in self.fields(field)? {
                        let board = self.find(&boards, field.key, field.line)?.1;
                        table.boards.insert(board, self.table(field, true)?);
                    }
                }
                "lacks" => {
                    table.lacks = self.list(field, |name, line| {
                        Ok(self.find(&self.capabilities, name, line)?.1)
                    })?;
                    // Older ledgers list it, and its cases now run all the same.
                    table.lacks.retain(|need| *need != Capability::WideClock);
                    table.lacks_line = Some(field.line);
                }
                "habits" => {
                    table.habits_line = Some(field.line);
                    let habits = Names::new("habit", Habit::NAMED.iter().copied());
                    for field in self.fields(field)? {
                        let value = field.item.as_integer().and_then(|value| value.try_into().ok());
                        table.habits.insert(
                            self.find(&habits, field.key, field.line)?.1,
                            value.ok_or_else(|| self.misshapen(field, "a whole number"))?,
                        );
                    }
                }
                "findings" => {
                    for (id, field) in self.known_fields(field, &self.findings)? {
                        let (entry, has_status) = self.finding(id, field)?;
                        if !has_status && !is_for_a_board {
                            let complaint =
                                format_args!("{id} needs a `status`, \"open\" or \"hardened\"");
                            return Err(self.error(field.line, complaint));
                        }
                        table.findings.insert(id, entry);
                        table.without_status.extend((!has_status).then_some(id));
                    }
                }
                _ => {
                    table.has_deviations = true;
                    for field in self.fields(field)? {
                        let entry = self.deviation(field)?;
                        table.deviations.insert(
                            self.find(&self.cases, field.key, field.line)?.0.to_owned(),
                            entry,
                        );
                    }
                }
            }
        }
        if table.boards.contains_key(&table.board) {
            let complaint = format_args!(
                "`{}` is this table's own board, so it has no section under `boards`",
                table.board.name()
            );
            return Err(self.error(subject.line, complaint));
        }
        self.adopt_deviations(&mut table)?;
        Ok(table)
    }

    /// A baseline case can become one of a new finding, which its deviation then holds open.
    fn adopt_deviations(&self, table: &mut Table) -> Result<()> {
        for (name, deviation) in
            table.deviations.iter().filter(|(_, entry)| entry.causes.is_empty())
        {
            let Some(id) = self.find(&self.cases, name, 0)?.1 else { continue };
            let own = self
                .catalog
                .cases
                .iter()
                .filter(|case| case.finding == Some(id))
                .map(|case| case.name.clone());
            let entry = table.findings.entry(id).or_insert_with(|| Entry {
                passes: own.collect(),
                reason: deviation.reason.clone(),
                ..Entry::default()
            });
            if entry.line.is_some() {
                return Err(self.error(
                    deviation.line.unwrap_or(1),
                    format_args!("`{name}` is a case of {id}, not of the baseline"),
                ));
            }
            entry.passes.remove(name);
            entry.fails.extend(&deviation.fails);
        }
        Ok(())
    }

    /// Also says whether it has a status.
    fn finding(&self, id: &str, field: Field) -> Result<(Entry, bool)> {
        let status_in = |status: Field| {
            Ok::<_, Error>(self.find(&self.statuses, self.text(status)?, status.line)?.1)
        };
        let mut entry = Entry { line: Some(field.line), ..Entry::default() };
        if !field.item.is_table_like() {
            return Ok((Entry { status: status_in(field)?, ..entry }, true));
        }
        let status = self
            .fields(field)?
            .into_iter()
            .find(|field| canonical(field.key) == "status")
            .map(status_in)
            .transpose()?;
        if let Some(status) = status.filter(|status| *status != Status::Open) {
            return Ok((Entry { status, ..entry }, true));
        }
        for (key, field) in self.known_fields(field, &self.finding_keys)? {
            match key {
                "fails" => entry.fails = self.kinds(field)?,
                "passes" => {
                    entry.passes = self.list(field, |name, line| self.case_of(id, name, line))?
                }
                "reason" => entry.reason = Some(self.text(field)?.into()),
                _ => {}
            }
        }
        Ok((entry, status.is_some()))
    }

    fn deviation(&self, field: Field) -> Result<Entry> {
        let (mut entry, mut reason) = (Entry { line: Some(field.line), ..Entry::default() }, "");
        if field.item.is_table_like() {
            for (key, field) in
                self.known_fields(field, &Names::plain("key", ["reason", "fails", "causes"]))?
            {
                match key {
                    "reason" => reason = self.text(field)?,
                    "causes" => entry.causes = self.list(field, |cause, _| Ok(cause.to_owned()))?,
                    _ => entry.fails = self.kinds(field)?,
                }
            }
        } else {
            reason = self.text(field)?;
        }
        if reason.is_empty() {
            return Err(self
                .error(field.line, format_args!("the deviation `{}` needs a reason", field.key)));
        }
        Ok(Entry { reason: Some(reason.to_owned()), ..entry })
    }

    fn kinds<C: FromIterator<FailureKind>>(&self, field: Field) -> Result<C> {
        self.list(field, |name, line| Ok(self.find(&self.kinds, name, line)?.1))
    }

    /// The proper name of a case that must belong to `finding`.
    fn case_of(&self, finding: &str, typed: &str, line: usize) -> Result<String> {
        match self.find(&self.cases, typed, line)? {
            (name, Some(owner)) if owner == finding => Ok(name.to_owned()),
            (name, owner) => Err(self.error(
                line,
                format_args!(
                    "`{name}` is a case of {}, not of {finding}",
                    owner.unwrap_or("the baseline")
                ),
            )),
        }
    }

    fn beside_ledger(&self, relative: &str) -> PathBuf {
        self.path.with_file_name("").join(relative)
    }
}

/// TOML's shapes, with a line for every complaint.
impl Reader<'_> {
    fn fields<'d>(&self, parent: Field<'d>) -> Result<Vec<Field<'d>>> {
        let table = parent.item.as_table_like().ok_or_else(|| self.misshapen(parent, "a table"))?;
        let mut seen = HashMap::with_capacity(table.len());
        let fields = table.iter().map(|(key, item)| {
            let line = self.line(table.key(key).and_then(|key| key.span()));
            match seen.insert(canonical(key), (key, line)) {
                Some((first, at)) => {
                    Err(self.error(line, format_args!("`{key}` repeats `{first}` of line {at}")))
                }
                None => Ok(Field { key, line, item }),
            }
        });
        fields.collect()
    }

    fn known_fields<'d, 'n>(
        &self,
        parent: Field<'d>,
        keys: &Names<'n, ()>,
    ) -> Result<Vec<(&'n str, Field<'d>)>> {
        self.fields(parent)?
            .into_iter()
            .map(|field| Ok((self.find(keys, field.key, field.line)?.0, field)))
            .collect()
    }

    fn text<'d>(&self, field: Field<'d>) -> Result<&'d str> {
        field.item.as_str().map(str::trim).ok_or_else(|| self.misshapen(field, "text in quotes"))
    }

    fn list<T, C: FromIterator<T>>(
        &self,
        field: Field,
        read: impl Fn(&str, usize) -> Result<T>,
    ) -> Result<C> {
        let misshapen = || self.misshapen(field, r#"a list such as ["a", "b"]"#);
        let element = |value: &Value| {
            read(value.as_str().ok_or_else(misshapen)?.trim(), self.line(value.span()))
        };
        field.item.as_array().ok_or_else(misshapen)?.iter().map(element).collect()
    }

    fn find<'n, T: Copy>(
        &self,
        names: &Names<'n, T>,
        typed: &str,
        line: usize,
    ) -> Result<(&'n str, T)> {
        names.find(typed).map_err(|complaint| self.error(line, complaint))
    }

    fn line(&self, span: Option<Range<usize>>) -> usize {
        1 + span.map_or(0, |span| self.line_ends.partition_point(|&end| end < span.start))
    }

    fn misshapen(&self, field: Field, wanted: &str) -> Error {
        self.error(field.line, format_args!("`{}` must be {wanted}", field.key))
    }

    fn error(&self, line: usize, complaint: impl Display) -> Error {
        anyhow!("{}:{line}: {}", file::shown(self.path), printable(&complaint.to_string()))
    }
}
