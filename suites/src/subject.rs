//! Works out from the command line and the ledger what is to be tested.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use conform_runner::ledger::{Identity, Ledger, Table};
use pubsub_sys::{Layout, Recipe, Source};

use crate::Origin;
use crate::cli::Options;
use crate::registry::{CATALOG, Scope};

const OWN_LEDGER: &str = "findings.toml";
/// The findings that `sample` has open, so that a first run shows expected failures.
const SAMPLE_DEFECTS: [&str; 4] = ["F-03-deadline", "F-05", "F-10", "F-11"];

pub struct Subject {
    pub ledger: Ledger,
    /// The ledger is the binary's own copy, which its user cannot edit.
    pub ledger_is_carried: bool,
    pub table: Table,
    /// The user's library, if it is one.
    pub layout: Option<Layout>,
    /// How to build it; `None` for rumqttc, which is linked in.
    pub recipe: Option<Recipe>,
    /// The start of a command that runs the suite on it again.
    pub command: Vec<String>,
}

/// The define that puts a finding's defect back into the reference client.
pub fn defect_define(finding: &str) -> String {
    format!("DEFECT_{}", finding.replacen('-', "", 1).replace('-', "_").to_uppercase())
}

impl Subject {
    pub fn resolve(options: &Options, origin: &Origin) -> Result<Self> {
        let (ledger, ledger_is_carried) = open_ledger(options, origin)?;
        let named = options.library.as_deref().map(Layout::find).transpose()?;
        let mut table = ledger.select(
            options.subject.as_deref(),
            named.as_ref().map(identity),
            options.bless,
        )?;
        let layout = match named {
            None => table.library.as_deref().map(Layout::find).transpose()?,
            named => named,
        };
        // A table that --bless creates records these, or the next run would build something else.
        table.defines.extend_from_slice(&options.defines);
        table.includes.extend_from_slice(&options.includes);

        let recipe = |source, own_defines: Vec<String>| Recipe {
            includes: table.includes.clone(),
            defines: [own_defines, table.defines.clone()].concat(),
            ..Recipe::new(source, !options.no_sanitize)
        };
        let folder = options.library.as_ref().or(table.library.as_ref());
        let recipe = match (table.id.as_str(), folder) {
            ("rumqttc", _) => {
                ensure!(
                    folder.is_none() && table.defines.is_empty(),
                    "rumqttc is built in, and takes no library or define"
                );
                None
            }
            (_, Some(folder)) => Some(recipe(Source::Folder(folder.clone()), Vec::new())),
            ("reference", None) => Some(recipe(Source::Bundled, Vec::new())),
            ("sample", None) => {
                Some(recipe(Source::Bundled, SAMPLE_DEFECTS.map(defect_define).into()))
            }
            (id, None) => bail!(
                "the subject `{id}` needs a library: name its folder with --library DIR, or with `library = \"DIR\"` in its table"
            ),
        };
        Ok(Self {
            command: command(options, origin),
            ledger,
            ledger_is_carried,
            table,
            layout,
            recipe,
        })
    }

    pub fn identity(&self) -> Option<Identity<'_>> {
        self.layout.as_ref().map(identity)
    }

    /// Whether cases written against that API are for this subject.
    pub fn speaks(&self, scope: Scope) -> bool {
        scope == Scope::Mqtt || (scope == Scope::Sketch) == self.recipe.is_some()
    }

    /// The command that runs the suite on this subject with these further arguments.
    pub fn command_with(&self, arguments: &[&str]) -> String {
        let words = self.command.iter().cloned().chain(arguments.iter().map(|word| quoted(word)));
        words.collect::<Vec<_>>().join(" ")
    }
}

fn identity(layout: &Layout) -> Identity<'_> {
    Identity { name: layout.name.as_deref(), version: layout.version.as_deref() }
}

fn open_ledger(options: &Options, origin: &Origin) -> Result<(Ledger, bool)> {
    let own = Path::new(OWN_LEDGER);
    let path = match (&options.findings, origin) {
        (Some(named), _) => named,
        (None, _) if own.exists() => own,
        (None, Origin::Workspace(workspace)) => workspace,
        (None, Origin::Installed(_)) if options.bless => own,
        (None, Origin::Installed(text)) => {
            return Ok((
                Ledger::parse(text, Path::new("the bundled findings.toml"), &CATALOG)?,
                true,
            ));
        }
    };
    let is_new = options.bless && !path.exists();
    Ok((
        if is_new { Ledger::parse("", path, &CATALOG) } else { Ledger::load(path, &CATALOG) }?,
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
        Origin::Installed(_) => {
            quoted(&std::env::args_os().next().unwrap_or_default().to_string_lossy())
        }
    });
    let path = |path: &PathBuf| path.display().to_string();
    let values = [
        ("--library", options.library.iter().map(path).collect()),
        ("--subject", options.subject.iter().cloned().collect()),
        ("--findings", options.findings.iter().map(path).collect()),
        ("--define", options.defines.clone()),
        ("--include", options.includes.iter().map(path).collect()),
    ];
    for (flag, values) in values {
        words.extend(values.iter().map(|value| format!("{flag} {}", quoted(value))));
    }
    words.extend(options.no_sanitize.then(|| "--no-sanitize".into()));
    words
}
