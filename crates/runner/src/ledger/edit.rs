//! Edits one subject in a ledger's text, leaving the rest as it was typed.

use anyhow::Result;
use client_api::Board;
use toml_edit::{Array, DocumentMut, InlineTable, Item, RawString, TableLike, Value};

use super::table::{Entry, Status, Table};
use conform_harness::Finding;
use conform_harness::canonical;
use conform_harness::subject::Identity;

const BOM: &str = "\u{feff}";

pub struct Editor<'a> {
    original: &'a str,
    subject: &'a str,
    /// The board whose section takes the edits, if it is not the table's own.
    board: Option<Board>,
    document: DocumentMut,
}

impl<'a> Editor<'a> {
    /// `original` must be a valid ledger.
    pub fn new(original: &'a str, subject: &'a str) -> Result<Self> {
        Ok(Self {
            original,
            subject,
            board: None,
            document: original.trim_start_matches(BOM).parse()?,
        })
    }

    /// Adds the subject, after everything else in the file.
    pub fn describe(&mut self, identity: &Identity, table: &Table) {
        // Closing comments belong to what came before, so they move ahead of the new header.
        let closing = raw(Some(self.document.trailing()));
        let before = match (closing.trim_end(), self.document.is_empty()) {
            ("", true) => String::new(),
            ("", false) => "\n".to_owned(),
            (comments, _) => format!("{comments}\n\n"),
        };
        if let Some(section) = self.subject().as_table_mut() {
            section.set_implicit(false);
            section.decor_mut().set_prefix(before);
            self.document.set_trailing("");
        }
        let fields = fields(self.subject());
        for (key, text) in [("name", &identity.name), ("version", &identity.version)] {
            if let Some(text) = text {
                fields.insert(key, text.into());
            }
        }
        if table.board != Board::Host {
            fields.insert("board", table.board.name().into());
        }
        set_list(fields, "defines", &table.defines.iter().map(String::as_str).collect::<Vec<_>>());
        let includes = table.includes.iter().filter_map(|folder| folder.to_str());
        set_list(fields, "includes", &includes.collect::<Vec<_>>());
        self.set_lacks(table);
    }

    /// Every later edit goes to this board's section, which is added if need be.
    pub fn enter(&mut self, board: Board) {
        self.board = Some(board);
        self.subject().as_table_mut().into_iter().for_each(|section| section.set_implicit(false));
    }

    pub fn set_lacks(&mut self, table: &Table) {
        // A board with no list would take the table's.
        if self.board.is_some() && find(fields(self.subject()), "lacks").is_none() {
            self.set("lacks", Array::new().into());
        }
        set_list(
            fields(self.subject()),
            "lacks",
            &Vec::from_iter(table.lacks.iter().map(|need| need.name())),
        );
    }

    /// Sets a key of the subject itself.
    pub fn set(&mut self, key: &str, value: Value) {
        set_in(fields(self.subject()), key, value);
    }

    pub fn set_deviation(&mut self, name: &str, entry: &Entry) {
        set_in(fields(child(self.subject(), "deviations")), name, entry.as_deviation());
    }

    /// A board's deviations replace the table's, so all of them are written, even if there are none.
    pub fn set_deviations(&mut self, table: &Table) {
        let section = child(self.subject(), "deviations").as_table_mut();
        section.into_iter().for_each(|section| section.set_implicit(false));
        table.deviations.iter().for_each(|(name, entry)| self.set_deviation(name, entry));
    }

    /// Sets or removes the line of a finding in a board's section.
    pub fn set_difference(&mut self, id: &str, value: Option<Value>) {
        let findings = fields(child(self.subject(), "findings"));
        let typed = findings
            .iter()
            .map(|(key, _)| key.to_owned())
            .find(|key| canonical(key) == canonical(id));
        match (value, typed) {
            (Some(value), _) => set_in(findings, id, value),
            (None, typed) => _ = typed.map(|key| findings.remove(&key)),
        }
    }

    pub fn set_finding(&mut self, finding: &Finding, now: &Entry) {
        let section = child(self.subject(), "findings");
        let takes_comments = section.is_table();
        let findings = fields(section);
        let mut value = now.as_finding();
        match find(findings, finding.id) {
            None => {
                if takes_comments {
                    value.decor_mut().set_suffix(format!("  # {}", finding.title));
                }
                findings.insert(finding.id, value.into());
            }
            Some(Item::Value(old)) if !spans_lines(old) => replace(old, value),
            // A table laid out over several lines may hold comments.
            Some(entry) => {
                let entry = fields(entry);
                if let Some(Item::Value(old)) = find(entry, "status") {
                    replace(old, now.status.name().into());
                }
                if now.status == Status::Open {
                    drop_misfits(entry);
                    now.lists().iter().for_each(|(key, names)| set_list(entry, key, names));
                }
            }
        }
    }

    /// Comments on the lines above it stay in the file.
    pub fn remove_deviation(&mut self, name: &str) {
        let section = child(self.subject(), "deviations");
        let deviations = fields(section);
        let keys: Vec<String> = deviations.iter().map(|(key, _)| key.to_owned()).collect();
        let Some(index) = keys.iter().position(|key| canonical(key) == canonical(name)) else {
            return;
        };
        let above = deviations
            .key(&keys[index])
            .map(|key| raw(key.leaf_decor().prefix()))
            .unwrap_or_default();
        deviations.remove(&keys[index]);
        if !above.contains('#') {
            return;
        }
        let next =
            keys.get(index + 1).filter(|key| deviations.get(key).is_some_and(Item::is_value));
        if let Some(mut next) = next.and_then(|key| deviations.key_mut(key)) {
            let own = raw(next.leaf_decor().prefix());
            next.leaf_decor_mut().set_prefix(above.trim_end_matches([' ', '\t']).to_owned() + &own);
        } else if let Some(section) = section.as_table_mut() {
            let last = section.iter_mut().filter_map(|(_, item)| item.as_value_mut()).last();
            let decor = match last {
                Some(value) => value.decor_mut(),
                None => section.decor_mut(),
            };
            decor.set_suffix(format!("{}\n{}", raw(decor.suffix()), above.trim_end()));
        }
    }

    /// toml_edit writes neither a BOM nor CRLF, so they are put back.
    pub fn finish(self) -> String {
        let bom = if self.original.starts_with(BOM) { BOM } else { "" };
        let text = format!("{bom}{}", self.document);
        let uses_crlf =
            self.original.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if uses_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    fn subject(&mut self) -> &mut Item {
        let table = child(child(self.document.as_item_mut(), "subjects"), self.subject);
        match self.board {
            Some(board) => child(child(table, "boards"), board.name()),
            None => table,
        }
    }
}

fn fields(item: &mut Item) -> &mut dyn TableLike {
    item.as_table_like_mut().expect("a valid ledger has a table here")
}

fn find<'t>(table: &'t mut dyn TableLike, key: &str) -> Option<&'t mut Item> {
    let key = canonical(key);
    table.iter_mut().find(|(typed, _)| canonical(typed) == key).map(|(_, item)| item)
}

/// The table under `key`, which is added if need be.
fn child<'t>(parent: &'t mut Item, key: &str) -> &'t mut Item {
    let mut section = toml_edit::Table::new();
    section.set_implicit(true);
    let empty = if parent.is_table() { section.into() } else { InlineTable::new().into() };
    let parent = fields(parent);
    if find(parent, key).is_none() {
        parent.insert(key, empty);
    }
    find(parent, key).expect("it was just added")
}

/// Removes what a hardened entry may hold and an open one may not.
fn drop_misfits(entry: &mut dyn TableLike) {
    let misfit = |(key, item): (&str, &Item)| match canonical(key).as_str() {
        "status" => None,
        "reason" if item.is_str() => None,
        "fails" | "passes" if item.is_array() => None,
        _ => Some(key.to_owned()),
    };
    for key in entry.iter().filter_map(misfit).collect::<Vec<_>>() {
        entry.remove(&key);
    }
}

fn set_in(table: &mut dyn TableLike, key: &str, value: Value) {
    match find(table, key) {
        Some(Item::Value(old)) => replace(old, value),
        Some(old) => *old = value.into(),
        None => _ = table.insert(key, value.into()),
    }
}

fn replace(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

fn spans_lines(value: &Value) -> bool {
    value.is_inline_table() && value.clone().decorated("", "").to_string().contains('\n')
}

fn raw(text: Option<&RawString>) -> String {
    text.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

/// Makes the list under `key` hold just `names`, keeping the place and comment of each that it already holds.
fn set_list(table: &mut dyn TableLike, key: &str, names: &[&str]) {
    let Some(list) = find(table, key).and_then(Item::as_array_mut) else {
        if !names.is_empty() {
            table.insert(key, Array::from_iter(names.iter().copied()).into());
        }
        return;
    };
    let wanted: Vec<String> = names.iter().map(|name| canonical(name)).collect();
    let held: Vec<String> =
        list.iter().map(|value| canonical(value.as_str().unwrap_or_default())).collect();
    for index in (0..held.len()).rev().filter(|&index| !wanted.contains(&held[index])) {
        // The comment after an element is stored before the next one.
        let before = raw(list.remove(index).decor().prefix());
        match list.get_mut(index) {
            Some(next) => next.decor_mut().set_prefix(before),
            None if before.contains('\n') => {
                list.set_trailing(before.trim_end_matches([' ', '\t']))
            }
            None => {}
        }
    }
    for (name, _) in names.iter().zip(&wanted).filter(|(_, spelling)| !held.contains(spelling)) {
        list.push(*name);
    }
}
