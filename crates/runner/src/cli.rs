//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Error, Result, ensure};
use clap::{Parser, ValueEnum};
use client_api::Board;
use conform_harness::Names;
use libtest_mimic::{Arguments, FormatSetting};

use crate::program::Program;
use crate::statements;

const SUBJECT: &str = "What to test";
const SELECTION: &str = "Which cases";
const RESULTS: &str = "Results";
const SCENARIOS: &str = "Scenarios, instead of the cases";

/// The arguments that mean something only when cases run.
const OF_CASES: &str = "of_cases";

const AFTER_HELP: &str = "\
Environment:
  CXX, CXXFLAGS          The C++17 compiler, and further flags for it
  PUBSUB_CONFORM_CACHE   Where builds are kept [default: pubsub-conform in your cache folder]
  NO_COLOR               Turns colour off

Exit status: 0 green, 101 red, 2 could not run.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// What every right client does
    Baseline,
    /// The cases of the known defects
    Hardening,
}

#[derive(Debug, Parser)]
pub struct Options {
    /// The library's root or its src. It is compiled as it stands, and never written to
    #[arg(long, value_name = "DIR", help_heading = SUBJECT)]
    pub library: Option<PathBuf>,

    /// A table of the ledger, or a built-in subject
    #[arg(long, value_name = "NAME", help_heading = SUBJECT)]
    pub subject: Option<String>,

    /// The ledger [default: findings.toml in this folder, else the bundled one]
    #[arg(long, value_name = "FILE", env = "PUBSUB_CONFORM_FINDINGS", help_heading = SUBJECT)]
    pub findings: Option<PathBuf>,

    /// Build for this board's integer widths, defines and network: host, esp8266, esp32 or avr [default: the table's, or host]
    #[arg(long, value_name = "NAME", value_parser = board, help_heading = SUBJECT)]
    pub board: Option<Board>,

    /// A preprocessor define; may be repeated
    #[arg(long = "define", value_name = "NAME[=VALUE]", help_heading = SUBJECT)]
    pub defines: Vec<String>,

    /// A further include folder; may be repeated
    #[arg(long = "include", value_name = "DIR", help_heading = SUBJECT)]
    pub includes: Vec<PathBuf>,

    /// Build without ASan and UBSan, and skip what only they can judge
    #[arg(long, help_heading = SUBJECT)]
    pub no_sanitize: bool,

    /// Only this suite [default: both]
    #[arg(long, ignore_case = true, help_heading = SELECTION)]
    pub suite: Option<Suite>,

    /// Only the cases of this finding, such as F-05; may be repeated
    #[arg(long, value_name = "ID", help_heading = SELECTION)]
    pub finding: Vec<String>,

    /// Only the cases that check this statement, such as MQTT-3.1.0-1; may be repeated
    #[arg(long, value_name = "ID", value_parser = statement_id, help_heading = SELECTION)]
    pub statement: Vec<&'static str>,

    /// Run them in a seeded order, and print the seed
    #[arg(long, value_name = "SEED", require_equals = true, help_heading = SELECTION)]
    pub shuffle: Option<Option<u64>>,

    /// Instead of the cases, run the subject against the installed mosquitto
    #[arg(long, conflicts_with_all = ["suite", "finding", "statement", "shuffle", "bless"], help_heading = SELECTION)]
    pub interop: bool,

    /// Write what was observed to the ledger, creating it if need be
    #[arg(long, conflicts_with_all = ["no_sanitize", "list"], help_heading = RESULTS)]
    pub bless: bool,

    /// With --bless: record the baseline failures of today as deviations, one for each cause
    #[arg(long, value_name = "REASON", requires = "bless", value_parser = reason, help_heading = RESULTS)]
    pub accept: Option<String>,
    /// Write report.html, report.json and junit.xml to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["interop", "list", "print_findings"], help_heading = RESULTS)]
    pub report: Option<PathBuf>,

    /// Run the cases on this second library too, and show what differs; --nocapture shows it in full
    #[arg(long, value_name = "DIR", conflicts_with_all = ["bless", "interop", "list", "print_findings", "report", "shuffle"], help_heading = RESULTS)]
    pub diff: Option<PathBuf>,

    /// Print every finding with its effect and its fix, as Markdown
    #[arg(long, help_heading = RESULTS)]
    pub print_findings: bool,

    /// Run a scenario file, and show its timeline
    #[arg(long, value_name = "FILE", conflicts_with = OF_CASES, help_heading = SCENARIOS)]
    pub replay: Option<PathBuf>,

    /// Search this long for failures that no open finding explains
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with_all = [OF_CASES, "replay"], help_heading = SCENARIOS)]
    pub explore: Option<Duration>,

    /// Which sequence of scenarios to explore
    #[arg(long, value_name = "N", default_value_t = 1, requires = "explore", help_heading = SCENARIOS)]
    pub seed: u64,

    /// Save the shrunk failures here, beside any files that it holds
    #[arg(long, value_name = "DIR", requires = "explore", help_heading = SCENARIOS)]
    pub out: Option<PathBuf>,

    #[command(flatten, next_help_heading = "As in any cargo test")]
    pub libtest: Arguments,
}

impl Options {
    /// The arguments of this process. One that cannot be parsed ends it with status 2.
    pub fn from_command_line(program: &Program) -> Result<Self> {
        let of_cases = "suite finding statement shuffle interop bless list filter skip report diff print_findings";
        // Flattening libtest-mimic's arguments brings its description and layout along.
        let command = <Self as clap::CommandFactory>::command()
            .name("pubsub-conform")
            .bin_name("pubsub-conform")
            .version(env!("CARGO_PKG_VERSION"))
            .disable_version_flag(false)
            .about(program.about)
            .long_about(None)
            .group(clap::ArgGroup::new(OF_CASES).multiple(true).args(of_cases.split(' ')))
            .after_help(AFTER_HELP)
            .help_template("{about}\n\n{usage-heading} {usage}\n\n{all-args}{after-help}")
            .mut_arg("library", |arg| arg.env(program.library_variable))
            .mut_arg("subject", |arg| {
                arg.help(format!(
                    "A table of the ledger, or one of the built-in {}",
                    program.catalog.built_in.join(", ")
                ))
            })
            .mut_arg("nocapture", |arg| {
                arg.alias("no-capture").help("Explain expected failures too")
            })
            .mut_arg("show_output", |arg| arg.help("Print the timelines of passing cases too"))
            .mut_arg("unstable_flags", |arg| arg.hide(true));
        let parsed = <Self as clap::FromArgMatches>::from_arg_matches(&command.get_matches());
        let mut options = parsed.unwrap_or_else(|error| error.exit());
        ensure!(options.libtest.test_threads != Some(0), "--test-threads must be at least 1");
        ensure!(!options.libtest.bench, "--bench would run nothing, since no case is a benchmark");
        let findings =
            Names::plain("finding", program.catalog.findings.iter().map(|finding| finding.id));
        for typed in &mut options.finding {
            *typed = findings.find(typed).map_err(Error::msg)?.0.into();
        }
        Ok(options)
    }

    /// Prints for a person, out of the way of any JSON that libtest prints for a program.
    pub fn say(&self, text: impl AsRef<str>) {
        let text = conform_sandbox::printable(text.as_ref());
        if self.is_json() { eprintln!("{text}") } else { println!("{text}") }
    }

    /// Whether expected failures are to be explained too.
    pub fn is_verbose(&self) -> bool {
        self.libtest.nocapture || self.libtest.show_output
    }

    pub fn is_quiet(&self) -> bool {
        self.libtest.quiet || self.libtest.format == Some(FormatSetting::Terse)
    }

    pub fn is_json(&self) -> bool {
        self.libtest.format == Some(FormatSetting::Json)
    }

    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.libtest.test_threads.unwrap_or_else(cores)
    }
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    let time = typed.trim().parse().ok().and_then(|time| Duration::try_from_secs_f64(time).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

fn statement_id(typed: &str) -> Result<&'static str, String> {
    let bare = |id: &'static str| id.trim_start_matches("MQTT-");
    let spellings =
        statements::all().flat_map(|known| [(known.id, known.id), (bare(known.id), known.id)]);
    Ok(Names::new("client statement", spellings).find(typed)?.1)
}

fn board(typed: &str) -> Result<Board, String> {
    Ok(Names::new("board", Board::ALL.map(|board| (board.name(), board))).find(typed)?.1)
}

fn reason(typed: &str) -> Result<String, &'static str> {
    Some(typed.trim().to_owned())
        .filter(|it| !it.is_empty())
        .ok_or("say why the faults are to stay")
}
