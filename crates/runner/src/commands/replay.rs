//! `--replay`: runs one scenario file, and shows its timeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use conform_explore::Cause;
use conform_harness::notation::{self, MOST_FILE_BYTES};
use conform_harness::{Body, Case, Failure, FailureKind, Idle, Names, Point};

use crate::report::{contrast, field, heading, transcript};
use crate::results::Colour;
use crate::target::Target;

pub fn run(target: &Target, path: &Path) -> Result<Colour> {
    let mut file = Vec::new();
    File::open(path)
        .and_then(|opened| opened.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut file))
        .with_context(|| format!("cannot read the scenario {}", path.display()))?;
    let misread = |error| anyhow!("{}:{error}", path.display());
    let (case, label, places) = match notation::point_named(&file).map_err(misread)? {
        Some((name, label)) => {
            let cases = target.program.catalog.cases.iter().filter(|case| target.speaks(case));
            let found = Names::new("case", cases.map(|case| (&*case.name, case))).find(&name);
            (
                found.map_err(|why| anyhow!("{}: {why}", path.display()))?.1.clone(),
                label,
                Vec::new(),
            )
        }
        None => {
            let parsed = notation::parse(&file).map_err(misread)?;
            (
                Case { body: Body::Scenario(parsed.scenario), ..Case::default() },
                String::new(),
                parsed.places,
            )
        }
    };
    let executor = target.executor(&target.order, &[])?;
    target.options.say(heading(target, &executor.description));
    let ran = executor.run(&[&case], true, |_| true)?.remove(0);
    ran.missing
        .iter()
        .try_for_each(|need| bail!("{}: the library lacks {need}", path.display()))?;

    // Another library may have other points, and is then held to them all.
    let points = &ran.observation.points;
    let is_named =
        |point: &&Point| point.label == label || points.iter().all(|other| other.label != label);
    let point = points
        .iter()
        .filter(is_named)
        .min_by_key(|point| point.failures.is_empty())
        .context("nothing ran")?;
    let Some(failure) =
        point.failures.iter().min_by_key(|failure| std::cmp::Reverse(failure.gravity()))
    else {
        target.options.say(format!("\n{}", transcript(point, &Failure::default()).trim_end()));
        if let Some((Idle::Finding | Idle::Skipped | Idle::Elsewhere, why)) = &point.idle {
            bail!("{}: there is no verdict, since {why}", path.display());
        }
        target.options.say("\nverdict: green. No violation");
        return Ok(Colour::Green);
    };
    let place = places
        .get(failure.instruction)
        .map_or(format!("{} {}", case.name, point.label), |at| format!("{}:{at}", path.display()));
    // A scenario has no set-up, so there it means a call that cannot be made.
    ensure!(
        failure.is_conclusive() || places.is_empty() && failure.kind == FailureKind::Setup,
        "{place}: {}",
        failure.actual
    );
    let (at, title) = (field("at", place.trim_end()), Cause::of(failure).title());
    target.options.say(format!(
        "\n{}{at}{}\nverdict: RED. {title}",
        transcript(point, failure),
        contrast(failure)
    ));
    Ok(Colour::Red)
}
