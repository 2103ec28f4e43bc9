//! Decides what a run's results change in the ledger.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use conform_explore::Cause;
use conform_harness::subject::Identity;
use conform_harness::{Capability, Catalog, FailureKind, Habit, Symptom};
use conform_sandbox::printable;

use super::charge::{Charge, Charged};
use super::edit::Editor;
use super::file;
use super::lock::{self, Recorded};
use super::table::{Entry, Ledger, Table, line};
use crate::results::Ran;

/// What to write, and about which library.
pub struct Blessing<'a> {
    /// As the run selected it, with the defines and folders of the command line.
    pub table: &'a Table,
    pub identity: Option<&'a Identity>,
    pub results: &'a [Ran<'a>],
    /// All that the library lacks, whichever cases ran. Only a new table or board is told.
    pub lacks: Vec<Capability>,
    /// The reason under which failures of the baseline are recorded, if they are to be.
    pub accept: Option<&'a str>,
}

impl Ledger {
    /// Writes what was observed to the file and its lock, and returns the changes, a line each. `self`
    /// stays as it was: to judge by the new ledger, load it and select the table's id.
    pub fn bless(&self, blessing: &Blessing, catalog: &Catalog) -> Result<Vec<String>> {
        let cannot_write = || format!("cannot write the ledger {}", file::shown(&self.path));
        let locked = file::Locked::new(&self.path).with_context(cannot_write)?;
        // Another run, or the user, may have edited the file while the cases ran.
        let on_disk = file::read(&self.path)?;
        let current = Self::parse(on_disk.as_ref().unwrap_or(&self.text), &self.path, catalog)?;
        let mut draft = Draft {
            editor: Editor::new(&current.text, &blessing.table.id)?,
            table: Table::default(),
            changes: Vec::new(),
            blessing,
            catalog,
        };
        draft.describe(&current);
        draft.amend();

        let lock_path = lock::beside(&self.path);
        let lock = file::read_lock(&lock_path)?;
        let mut recorded = Recorded::read(&lock, &lock_path, blessing.table)?;
        let charged = draft.charged();
        for Ran { case, observation, .. } in
            charged.iter().filter(|one| !one.has(&Charge::Nobody)).map(|one| &one.ran)
        {
            if !observation.points.is_empty() {
                recorded.record(&case.name, observation);
            }
        }
        let (new_lock, Draft { editor, mut changes, .. }) =
            (recorded.written_into(&lock, &lock_path, blessing.table)?, draft);
        if on_disk.is_none() || !changes.is_empty() {
            let text = editor.finish();
            Self::parse(&text, &self.path, catalog)
                .context("the blessed ledger would not be valid")?;
            locked.replace(&text).with_context(cannot_write)?;
        }
        if !new_lock.lines().eq(lock.lines()) {
            let shown = file::shown(&lock_path);
            locked
                .beside(&lock_path)
                .and_then(|lock| lock.replace(&new_lock))
                .with_context(|| format!("cannot write {shown}"))?;
            changes.push(format!("recorded how each point ends, in {shown}"));
        }
        Ok(changes.iter().map(|change| printable(change)).collect())
    }
}

struct Draft<'a> {
    editor: Editor<'a>,
    /// As it is with the changes so far.
    table: Table,
    changes: Vec<String>,
    blessing: &'a Blessing<'a>,
    catalog: &'a Catalog,
}

impl<'a> Draft<'a> {
    fn charged(&self) -> Vec<Charged<'a>> {
        self.blessing
            .results
            .iter()
            .map(|ran| self.table.charge(self.catalog, ran.clone()))
            .collect()
    }

    /// Makes the table if it is new, and brings what it says of the library up to date.
    fn describe(&mut self, ledger: &Ledger) {
        let Blessing { table: selected, identity, results, lacks, .. } = self.blessing;
        let identity = identity.cloned().unwrap_or_default();
        self.table = ledger
            .table(&selected.id)
            .map(|table| table.on(Some(selected.board)))
            .unwrap_or_else(|| {
                let includes = selected
                    .includes
                    .iter()
                    .map(|folder| file::relative_to(&ledger.path, folder))
                    .collect();
                let table = Table {
                    defines: selected.defines.clone(),
                    includes,
                    board: selected.board,
                    lacks: lacks.clone(),
                    ..Table::empty(selected.id.clone(), &ledger.path)
                };
                self.editor.describe(&identity, &table);
                self.changes.push(format!("added {}", table.header("")));
                self.changes.extend(lacks.iter().map(|name| format!("added \"{name}\" to lacks")));
                table
            });
        self.table.foreign_apis = selected.foreign_apis.clone();
        if let (Some(was), Some(version)) = (&self.table.version, &identity.version)
            && was != version
        {
            self.editor.set("version", version.into());
            self.changes.push(format!("changed the version to {version} (was {was})"));
        }
        if self.table.base.is_some() {
            self.editor.enter(self.table.board);
        }
        if self.table.is_new_board() {
            self.changes.push(format!("added {}", self.table.header("")));
            if BTreeSet::from_iter(lacks) != BTreeSet::from_iter(&self.table.lacks) {
                self.table.lacks.clone_from(lacks);
                self.editor.set_lacks(&self.table);
            }
        }
        let is_present = |need: &mut Capability| {
            results.iter().any(|ran| ran.case.needs.contains(need) && !ran.missing.contains(need))
        };
        let stale: Vec<_> = self.table.lacks.extract_if(.., is_present).collect();
        if !stale.is_empty() {
            self.editor.set_lacks(&self.table);
            self.changes.extend(stale.iter().map(|name| format!("removed \"{name}\" from lacks")));
        }
        if let Some(now) = results.iter().find_map(|ran| ran.habits) {
            let habits = Habit::NAMED.iter().map(|(_, habit)| (*habit, now[*habit]));
            if !habits.clone().eq(self.table.habits.clone()) {
                let value = toml_edit::InlineTable::from_iter(
                    habits.map(|(habit, value)| (habit.name(), value as i64)),
                );
                self.changes.push(format!("set habits = {value}"));
                self.editor.set("habits", value.into());
            }
        }
    }

    fn amend(&mut self) {
        let (before, deviations) = (self.table.findings.clone(), self.table.deviations.clone());
        self.drop_stale_deviations();
        // Another finding's case is charged to a finding by what that one's own cases have shown.
        self.reassess(
            |one| Charged {
                charges: one
                    .charges
                    .iter()
                    .filter(|(_, charge)| !matches!(charge, Charge::Finding(_)))
                    .cloned()
                    .collect(),
                ..one
            },
            &before,
        );
        if let Some(reason) = self.blessing.accept {
            self.accept(reason);
        }
        self.reassess(|one| one, &before);
        let is_for_a_board = self.table.base.is_some();
        if is_for_a_board && self.table.deviations != deviations {
            self.editor.set_deviations(&self.table);
        }
        for finding in &self.catalog.findings {
            let (was, Some(now)) = (before.get(finding.id), self.table.findings.get(finding.id))
            else {
                continue;
            };
            let line = line(finding.id, now.as_finding());
            match was.filter(|was| was.line.is_some()) {
                Some(was) if was == now => continue,
                Some(was) => {
                    self.changes.push(format!("changed {line} (was {})", was.as_finding()))
                }
                None => self.changes.push(format!("added {line}")),
            }
            if is_for_a_board {
                self.editor.set_difference(finding.id, self.table.difference(finding.id, now));
            } else {
                self.editor.set_finding(finding, now);
            }
        }
    }

    fn reassess(
        &mut self,
        narrowed: impl Fn(Charged<'a>) -> Charged<'a>,
        before: &BTreeMap<&'static str, Entry>,
    ) {
        let charged: Vec<_> = self.charged().into_iter().map(narrowed).collect();
        let interim = std::mem::replace(&mut self.table.findings, before.clone());
        let judge = Table { findings: interim, ..self.table.clone() };
        let standings = self.catalog.findings.iter().filter_map(|finding| {
            let mut entry = self.table.standing(self.catalog, finding.id, charged.iter())?.entry;
            // What was open before may excuse an end that nothing excuses now.
            let unexplained = charged
                .iter()
                .flat_map(|one| one.failures_of(finding.id))
                .filter(|failure| judge.explanation(self.catalog, failure).is_none());
            entry.cover(unexplained.map(|failure| failure.kind));
            Some((finding.id, entry))
        });
        let standings: Vec<_> = standings.collect();
        self.table.findings.extend(standings);
    }

    fn drop_stale_deviations(&mut self) {
        for one in self
            .charged()
            .iter()
            .filter(|one| (one.behaved > 0 || one.has(&Charge::Case)) && !one.has(&Charge::Nobody))
        {
            let name = &one.ran.case.name;
            let still_fails = one.has(&Charge::Deviation(name.clone()))
                || self.table.excuse(one.ran.case).is_some()
                    && one.ran.case.finding.is_none()
                    && one.has(&Charge::Case);
            if !still_fails && let Some(entry) = self.table.deviations.remove(name) {
                self.editor.remove_deviation(name);
                self.changes
                    .push(format!("removed the deviation {}", line(name, entry.as_deviation())));
            }
        }
    }

    /// Gives each cause of a failure that no finding owns a deviation, under the plainest case that shows it.
    fn accept(&mut self, reason: &str) {
        let mut charged = self.charged();
        charged.sort_by_key(|one| one.ran.case.finding.is_some());
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for one in &charged {
            let case = one.ran.case;
            // What follows a point's first failure is part of it.
            let own = one.charges.iter().filter(|(place, charge)| {
                place.1 == 0
                    || one.failure(*place).symptom != Symptom::Unexpected
                    || !one.charges.contains(&((place.0, 0), charge.clone()))
            });
            for (failure, charge) in own.map(|(place, charge)| (one.failure(*place), charge)) {
                let is_baseline = *charge == Charge::Case
                    && case.finding.is_none()
                    && self.table.excuse(case).is_none();
                if is_baseline
                    || matches!(charge, Charge::TearDown | Charge::Nobody)
                        && failure.kind != FailureKind::Harness
                {
                    causes.entry(Cause::signature(failure)).or_default().push(&case.name);
                }
            }
        }
        for (cause, cases) in causes {
            let name = cases
                .iter()
                .find(|name| !self.table.deviations.contains_key(**name))
                .unwrap_or(&cases[0]);
            let entry = self.table.deviations.entry(name.to_string()).or_default();
            entry.reason.get_or_insert_with(|| reason.into());
            entry.causes.insert(cause);
            self.editor.set_deviation(name, entry);
            self.changes.push(format!("accepted {}", line(name, entry.as_deviation())));
        }
    }
}
