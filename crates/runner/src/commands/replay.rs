//! `--replay`: runs one scenario file, and shows its timeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use conform_explore::Cause;
use conform_harness::notation::{self, MOST_FILE_BYTES, Parsed};
use conform_harness::{Body, Case, Failure};

use crate::report::{contrast, field, heading, transcript};
use crate::results::Colour;
use crate::target::Target;

const NO_EXPECTATION: &str = "\
This scenario has no `expect` line. If it is a case's timeline, it lacks that case's own check:
add one, or rerun the case to see whether it is fixed.

";

pub fn run(target: &Target, path: &Path) -> Result<Colour> {
    let Parsed { scenario, places } = read(path)?;
    let caveat = if scenario.steps().count() == scenario.0.len() { NO_EXPECTATION } else { "" };
    let executor = target.executor(&target.order, &[])?;
    target.options.say(heading(target, &executor.description));
    let case = Case { body: Body::Scenario(scenario), ..Case::default() };
    let point = executor.run(&[&case], true, |_| true)?.remove(0).observation.points.remove(0);
    // The timeline is shown whole, so that it can be replayed in its turn.
    let shown = |failure| transcript(&point, failure, str::to_owned);
    let Some(failure) = point.failures.first() else {
        target
            .options
            .say(format!("\n{}{caveat}verdict: green. No violation", shown(&Failure::default())));
        return Ok(Colour::Green);
    };
    let place = format!("{}:{}", path.display(), places[failure.instruction]);
    if !failure.is_conclusive() {
        bail!("{place}: {}", failure.actual);
    }
    let (at, title) = (field("at", &place), Cause::of(failure).title());
    target.options.say(format!(
        "\n{}{at}{}\nverdict: RED. {title}",
        shown(failure),
        contrast(failure)
    ));
    Ok(Colour::Red)
}

fn read(path: &Path) -> Result<Parsed> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read the scenario {}", path.display()))?;
    notation::parse(&bytes).map_err(|error| anyhow!("{}:{error}", path.display()))
}
