//! Decides what a run's results change in the ledger.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};

use super::edit::Editor;
use super::file;
use super::table::{Defect, Ledger, Table, entry_line, entry_value};
use super::verdict::inexcusable;
use conform_harness::subject::Identity;
use conform_harness::{Capability, Case, Catalog, Finding, Observation};
use conform_sandbox::printable;

#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    Ran(&'a Observation),
    /// The case could not run, for want of these capabilities.
    Missing(&'a [Capability]),
    /// The case is written for another client's API.
    Foreign,
}

type Results<'a> = [(&'a Case, Evidence<'a>)];

impl Ledger {
    /// Writes what was observed to the file, and returns the changes, a line each. `self` stays as it was: to judge by
    /// the new ledger, load it and select `table.id`.
    pub fn bless(
        &self,
        table: &Table,
        identity: Option<&Identity>,
        results: &[(&Case, Evidence)],
        catalog: &Catalog,
    ) -> Result<Vec<String>> {
        let cannot_write = || format!("cannot write the ledger {}", file::shown(&self.path));
        let locked = file::Locked::new(&self.path).with_context(cannot_write)?;
        // Another run, or the user, may have edited the file while the cases ran.
        let on_disk = file::read(&self.path)?;
        let current = Self::parse(on_disk.as_ref().unwrap_or(&self.text), &self.path, catalog)?;
        let (text, changes) =
            current.amended(table, &identity.cloned().unwrap_or_default(), results, catalog)?;
        if on_disk.is_none() || !changes.is_empty() {
            Self::parse(&text, &self.path, catalog)
                .context("the blessed ledger would not be valid")?;
            locked.replace(&text).with_context(cannot_write)?;
        }
        Ok(changes.iter().map(|change| printable(change)).collect())
    }

    fn amended(
        &self,
        selected: &Table,
        identity: &Identity,
        results: &Results,
        catalog: &Catalog,
    ) -> Result<(String, Vec<String>)> {
        let mut editor = Editor::new(&self.text, &selected.id)?;
        let mut changes = Vec::new();
        let table = match self.table(&selected.id) {
            Some(table) => drop_stale_lacks(table.clone(), results, &mut editor, &mut changes),
            None => {
                let table = self.new_table(selected, results);
                editor.describe(identity, &table);
                changes.push(format!("added {}", table.header("")));
                changes.extend(table.lacks.iter().map(|name| format!("added \"{name}\" to lacks")));
                table
            }
        };

        let observed: HashMap<&str, &Observation> = results
            .iter()
            .filter_map(|(case, evidence)| match evidence {
                Evidence::Ran(observation) if inexcusable(observation).is_none() => {
                    Some((&*case.name, *observation))
                }
                _ => None,
            })
            .collect();
        let foreign = results.iter().filter(|(_, evidence)| matches!(evidence, Evidence::Foreign));
        let foreign: HashSet<&str> = foreign.map(|(case, _)| &*case.name).collect();
        for finding in &catalog.findings {
            let cases = catalog.cases.iter().filter(|case| case.finding == Some(finding.id));
            let own = cases.filter(|case| !foreign.contains(&*case.name));
            let Some(now) = reassess(finding, &table, &observed, own) else { continue };
            let line = entry_line(finding.id, now.as_ref());
            match table.findings.get(finding.id) {
                Some(entry) if entry.defect == now => continue,
                Some(entry) => changes
                    .push(format!("changed {line} (was {})", entry_value(entry.defect.as_ref()))),
                None => changes.push(format!("added {line}")),
            }
            editor.set_finding(finding, now.as_ref());
        }
        for (name, entry) in &table.deviations {
            if observed
                .get(name.as_str())
                .is_some_and(|observation| observation.failed_points() == 0)
            {
                editor.remove_deviation(name);
                changes.push(format!(
                    "removed the deviation {}",
                    entry_line(name, entry.defect.as_ref())
                ));
            }
        }
        Ok((editor.finish(), changes))
    }

    fn new_table(&self, selected: &Table, results: &Results) -> Table {
        let is_missing = |name: &Capability| {
            results.iter().any(|(_, evidence)| matches!(evidence, Evidence::Missing(names) if names.contains(name)))
        };
        Table {
            defines: selected.defines.clone(),
            includes: selected
                .includes
                .iter()
                .map(|folder| file::relative_to(&self.path, folder))
                .collect(),
            lacks: Capability::NAMED
                .into_iter()
                .map(|(capability, _)| capability)
                .filter(is_missing)
                .collect(),
            ..Table::empty(selected.id.clone(), &self.path)
        }
    }
}

fn drop_stale_lacks(
    mut table: Table,
    results: &Results,
    editor: &mut Editor,
    changes: &mut Vec<String>,
) -> Table {
    let is_present = |name: &mut Capability| {
        results.iter().any(|(case, evidence)| {
            case.needs.contains(name)
                && match evidence {
                    Evidence::Ran(_) => true,
                    Evidence::Missing(names) => !names.contains(name),
                    Evidence::Foreign => false,
                }
        })
    };
    let stale: Vec<_> = table.lacks.extract_if(.., is_present).collect();
    if !stale.is_empty() {
        editor.set_lacks(&table);
        changes.extend(stale.iter().map(|name| format!("removed \"{name}\" from lacks")));
    }
    table
}

/// What the finding's line should say (`Some(None)` is hardened), or `None` if the run does not tell.
fn reassess<'a>(
    finding: &Finding,
    table: &Table,
    observed: &HashMap<&str, &Observation>,
    cases: impl Iterator<Item = &'a Case>,
) -> Option<Option<Defect>> {
    let mut now = Defect::default();
    let (mut any_ran, mut all_ran, mut open) = (false, true, false);
    for case in cases {
        let passes = if let Some(observation) = observed.get(case.name.as_str()) {
            any_ran = true;
            now.cover(case, observation.failures().map(|failure| failure.kind));
            open |= observation.failed_points() > 0;
            observation.failed_points() == 0
        } else if case.needs.iter().any(|need| table.lacks.contains(need)) {
            // It can never run here, so it neither holds the finding open nor earns a place in `passes`.
            table.defect(case).is_some_and(|defect| defect.passes.contains(&case.name))
        } else {
            all_ran = false;
            let excuse = table.excuse(case);
            now.fails.extend(excuse.iter().flat_map(|defect| &defect.fails));
            open |= excuse.is_some();
            excuse.is_none()
        };
        if passes {
            now.passes.insert(case.name.clone());
        }
    }
    // A new "hardened" line is a claim about every case of the finding.
    let tells = any_ran && (open || all_ran || table.findings.contains_key(finding.id));
    tells.then(|| open.then_some(now))
}
