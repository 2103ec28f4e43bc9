//! Works out from the command line and the ledger what is to be tested.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use conform_harness::subject::{Identity, Order};
use conform_harness::{Case, Catalog, INTEROP};

use crate::cli::Options;
use crate::executor::Executor;
use crate::ledger::{Ledger, Recorded, Table};
use crate::program::{Origin, Program};

const OWN_LEDGER: &str = "findings.toml";

/// A subject, and the table that it is judged by.
pub struct Target<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub ledger: Ledger,
    /// The ledger is the binary's own copy, which its user cannot edit.
    pub ledger_is_carried: bool,
    pub table: Table,
    /// The user's library, if it is one.
    pub identity: Option<Identity>,
    pub order: Order,
    /// The start of a command that runs the suite on it again.
    command: Vec<String>,
}

impl<'a> Target<'a> {
    pub fn resolve(program: &'a Program, options: &'a Options, origin: &Origin) -> Result<Self> {
        let (ledger, ledger_is_carried) = open_ledger(options, origin, &program.catalog)?;
        let named =
            options.library.as_deref().map(|folder| program.identify(folder)).transpose()?;
        let mut table = ledger.select(options.subject.as_deref(), named.as_ref(), options.bless)?;
        if ledger.has_table(&table.id) {
            table = table.on(options.board);
        } else {
            table.board = options.board.unwrap_or_default();
        }
        let library = options.library.clone().or(table.library.clone());
        let identity =
            named.map(Ok).or_else(|| Some(program.identify(library.as_ref()?))).transpose()?;
        // A table that --bless creates records these, or the next run would build something else.
        table.defines.extend_from_slice(&options.defines);
        table.includes.extend_from_slice(&options.includes);
        table.recorded = match origin {
            Origin::Installed(_, lock) if ledger_is_carried => {
                Recorded::read(lock, ledger.path(), &table)?
            }
            _ => Recorded::load(ledger.path(), &table)?,
        };
        let own_api = program.kinds[program.kind_of(&table.id)].api;
        table.foreign_apis = program
            .kinds
            .iter()
            .map(|kind| kind.api)
            .filter(|api| *api != own_api)
            .chain([INTEROP])
            .collect();
        let Table { id, includes, defines, .. } = table.clone();
        let order = Order {
            id,
            library,
            includes,
            defines,
            sanitize: !options.no_sanitize,
            board: table.board,
        };
        // So that even --list refuses what cannot be tested.
        (program.kinds[program.kind_of(&order.id)].open)(order.clone())?;
        Ok(Self {
            program,
            options,
            ledger,
            ledger_is_carried,
            table,
            identity,
            order,
            command: command(options, origin),
        })
    }

    /// For this subject, or for another that is run beside it.
    pub fn executor(
        &self,
        order: &Order,
        environment: &[(OsString, OsString)],
    ) -> Result<Executor<'a>> {
        let kind = self.program.kind_of(&order.id);
        let subject = (self.program.kinds[kind].open)(order.clone())?;
        Executor::new(&self.program.catalog, kind, subject, self.options.threads(), environment)
    }

    /// Whether the case is written against an API that this subject has.
    pub fn speaks(&self, case: &Case) -> bool {
        !self.table.foreign_apis.contains(&case.api)
    }

    /// The command that runs the suite on this subject with these further arguments.
    pub fn command_with(&self, arguments: &[&str]) -> String {
        let words = self.command.iter().cloned().chain(arguments.iter().map(|word| quoted(word)));
        words.collect::<Vec<_>>().join(" ")
    }
}

impl Program {
    pub(crate) fn identify(&self, folder: &Path) -> Result<Identity> {
        self.kinds.iter().find_map(|kind| kind.identify).context("no subject takes a library")?(
            folder,
        )
    }

    /// That of a built-in subject, or else the first.
    fn kind_of(&self, id: &str) -> usize {
        self.kinds.iter().position(|kind| kind.built_in.contains(&id)).unwrap_or(0)
    }
}

fn open_ledger(options: &Options, origin: &Origin, catalog: &Catalog) -> Result<(Ledger, bool)> {
    let own = Path::new(OWN_LEDGER);
    let path = match (&options.findings, origin) {
        (Some(named), _) => named,
        (None, _) if own.exists() => own,
        (None, Origin::Workspace(workspace)) => workspace,
        (None, Origin::Installed(..)) if options.bless => own,
        (None, Origin::Installed(text, _)) => {
            return Ok((
                Ledger::parse(text, Path::new("the bundled findings.toml"), catalog)?,
                true,
            ));
        }
    };
    let is_new = options.bless && !path.exists();
    Ok((
        if is_new { Ledger::parse("", path, catalog) } else { Ledger::load(path, catalog) }?,
        false,
    ))
}

fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument of a process holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

fn command(options: &Options, origin: &Origin) -> Vec<String> {
    let setting = |name| Some(format!("{name}={}", quoted(&std::env::var(name).ok()?)));
    let mut words: Vec<_> = ["CXX", "CXXFLAGS"].into_iter().filter_map(setting).collect();
    words.push(match origin {
        Origin::Workspace(_) => "cargo test --".into(),
        Origin::Installed(..) => {
            quoted(&std::env::args_os().next().unwrap_or_default().to_string_lossy())
        }
    });
    let path = |path: &PathBuf| path.display().to_string();
    let values = [
        ("--library", options.library.iter().map(path).collect()),
        ("--subject", options.subject.iter().cloned().collect()),
        ("--findings", options.findings.iter().map(path).collect()),
        ("--board", options.board.iter().map(|board| board.name().into()).collect()),
        ("--define", options.defines.clone()),
        ("--include", options.includes.iter().map(path).collect()),
    ];
    for (flag, values) in values {
        words.extend(values.iter().map(|value| format!("{flag} {}", quoted(value))));
    }
    words.extend(options.no_sanitize.then(|| "--no-sanitize".into()));
    words
}
