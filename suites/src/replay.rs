//! `--replay`: runs one scenario file, and shows its timeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use conform_explore::format::{self, MOST_FILE_BYTES, Parsed};
use conform_explore::job::{Account, Work};
use conform_explore::{Ending, Flaw};
use conform_runner::{FailureKind, abridged};
use conform_sandbox::{Workers, symbolize};

use crate::cli::Options;
use crate::explain::field;
use crate::lab::Lab;
use crate::subject::Subject;
use crate::worker::{Job, Target, Task};
use crate::{Colour, summary};

const NO_EXPECTATION: &str = "\
This scenario has no `expect` line. If it is a case's timeline, it lacks that case's own check:
add one, or rerun the case to see whether it is fixed.

";

pub fn run(options: &Options, subject: &Subject, path: &Path) -> Result<Colour> {
    let Parsed { scenario, places } = read(path)?;
    let caveat = if scenario.steps().count() == scenario.0.len() { NO_EXPECTATION } else { "" };
    let lab = Lab::new(subject.recipe.clone())?;
    options.say(summary::heading(subject, &lab));
    let account = perform(&lab.workers, &lab.ready()?, Work::Replay(scenario, Ending::Settled))?;
    let Some((index, flaw)) = account.flaws.first() else {
        options.say(format!("\n{}{caveat}verdict: green. No violation", shown(&account)));
        return Ok(Colour::Green);
    };
    let place = format!("{}:{}", path.display(), places[*index as usize]);
    if flaw.cause.kind == FailureKind::Setup {
        bail!("{place}: {}", flaw.actual);
    }
    let (evidence, at) = (shown(&account), field("at", &place));
    options.say(format!("\n{evidence}{at}{}\nverdict: RED. {}", contrast(flaw), title(flaw)));
    Ok(Colour::Red)
}

fn read(path: &Path) -> Result<Parsed> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read the scenario {}", path.display()))?;
    format::parse(&bytes).map_err(|error| anyhow!("{}:{error}", path.display()))
}

/// Has the work done in a process of its own.
pub fn perform(workers: &Workers, target: &Target, work: Work) -> Result<Account> {
    let ended = workers.run(&Job { target: target.clone(), task: Task::Scenarios(work) })?;
    Account::of(ended).map_err(|panic| anyhow!("a scenario could not be run: {panic}"))
}

/// The whole timeline, so that it can be replayed in its turn, and what the process printed.
pub fn shown(account: &Account) -> String {
    let printed = abridged(&symbolize(&account.output));
    let parts = [account.timeline.to_string(), printed].into_iter();
    parts.filter(|part| !part.is_empty()).map(|part| part + "\n").collect()
}

pub fn contrast(flaw: &Flaw) -> String {
    field("expected", &flaw.expected) + &field("actual", &flaw.actual)
}

/// A flaw's cause in one line.
pub fn title(flaw: &Flaw) -> String {
    let (cause, frames) = (&flaw.cause, symbolize(&flaw.cause.frames));
    let functions = frames.lines().filter_map(|frame| Some(frame.trim().split_once('(')?.0));
    // Neither the glue nor an overload that calls another says anything about the cause.
    let is_the_librarys = |name: &&str| !name.starts_with('#') && !name.contains("psc::");
    let mut functions: Vec<_> = functions.filter(is_the_librarys).collect();
    functions.dedup();
    let subject = if cause.symptom.starts_with(char::is_uppercase) { "" } else { "The client " };
    let place = if functions.is_empty() { "" } else { " in " };
    let functions = functions.join(", called by ");
    format!("{subject}{}{place}{functions}{}", cause.symptom, cause.context())
}
