//! `--bless`: writes what a run has shown to the ledger.

use anyhow::Result;

use crate::executor::Executor;
use crate::ledger::{Evidence, Ledger, Table};
use crate::results::Ran;
use crate::target::Target;

/// Gives the table as it is now.
pub fn write(target: &Target, executor: &Executor, results: &[Ran]) -> Result<Table> {
    let Target { ledger, table, options, .. } = target;
    let catalog = &target.program.catalog;
    let (own, foreign): (Vec<_>, Vec<_>) =
        catalog.cases.iter().partition(|case| target.speaks(case));
    // Only a new table is told what the library lacks, so it must hear all of it from a partial run too.
    let is_new = !ledger.has_table(&table.id);
    let fits: Vec<_> = own.iter().filter(|_| is_new).map(|case| executor.fit(case)).collect();
    let evidence = results.iter().chain(&fits).map(|ran| match ran.observation.points.is_empty() {
        true => (ran.case, Evidence::Missing(&ran.missing)),
        false => (ran.case, Evidence::Ran(&ran.observation)),
    });
    let evidence: Vec<_> =
        evidence.chain(foreign.into_iter().map(|case| (case, Evidence::Foreign))).collect();
    let changes = ledger.bless(table, target.identity.as_ref(), &evidence, catalog)?;
    options.say(match changes.is_empty() {
        true => format!("\n{} is up to date.", ledger.path().display()),
        false => format!("\nblessed {}:\n  {}", ledger.path().display(), changes.join("\n  ")),
    });
    if is_new && results.len() < own.len() {
        let whole = target.command_with(&["--bless"]);
        options.say(format!("The new table holds only what ran. To add the rest:\n    {whole}"));
    }
    Ledger::load(ledger.path(), catalog)?.select(Some(&table.id), None, false)
}
