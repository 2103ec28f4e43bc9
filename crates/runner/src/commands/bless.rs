//! `--bless`: writes what a run has shown to the ledger.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::executor::Executor;
use crate::ledger::{Blessing, Ledger, Table};
use crate::results::Ran;
use crate::target::Target;

/// Gives the table as it is now.
pub fn write(target: &Target, executor: &Executor, results: &[Ran]) -> Result<Table> {
    let Target { ledger, table, options, .. } = target;
    let catalog = &target.program.catalog;
    let own: Vec<_> = catalog.cases.iter().filter(|case| target.speaks(case)).collect();
    let is_new = !ledger.has_table(&table.id) || table.is_new_board();
    let lacks: BTreeSet<_> =
        own.iter().filter(|_| is_new).flat_map(|case| executor.fit(case).missing).collect();
    let blessing = Blessing {
        table,
        identity: target.identity.as_ref(),
        results,
        lacks: Vec::from_iter(lacks),
        accept: options.accept.as_deref(),
    };
    let changes = ledger.bless(&blessing, catalog)?;
    options.say(match changes.is_empty() {
        true => format!("\n{} is up to date.", ledger.path().display()),
        false => format!("\nblessed {}:\n  {}", ledger.path().display(), changes.join("\n  ")),
    });
    if is_new && results.len() < own.len() {
        let whole = target.command_with(&["--bless"]);
        options.say(format!("The new table holds only what ran. To add the rest:\n    {whole}"));
    }
    let mut blessed = Ledger::load(ledger.path(), catalog)?
        .select(Some(&table.id), None, false)?
        .on(Some(table.board));
    blessed.foreign_apis = table.foreign_apis.clone();
    Ok(blessed)
}
