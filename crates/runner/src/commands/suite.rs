//! The main job: select cases, run them, and judge each by the ledger.

use anyhow::{Result, bail, ensure};
use conform_harness::sweep::Sweep;
use conform_harness::{Case, Failure, INTEROP, Point, Symptom, notation};

use super::setting::setting;
use super::{bless, libtest};
use crate::cli::Suite;
use crate::executor::Executor;
use crate::ledger::{Judged, Table, Verdict};
use crate::report::{self, Footprint, Omission, Report, Run, abridged, field, heading};
use crate::results::{Colour, Ran};
use crate::target::Target;
use crate::worker::Task;

pub fn run(target: &Target) -> Result<Colour> {
    let options = target.options;
    // Which cases are skipped shows only by running them.
    if options.libtest.list && !options.libtest.ignored {
        libtest::list(options, select(target).unwrap_or_default().iter().map(|case| &*case.name));
        return Ok(Colour::Green);
    }
    ensure!(
        options.libtest.list || !options.libtest.ignored,
        "--ignored would run nothing, since a skipped case cannot be run"
    );
    let mut cases = select(target)?;
    let executor = target.executor(&target.order, &[])?;
    let is_wanted = |ran: &Ran| {
        options.bless || target.table.admit(ran.case, &[], is_sanitized(&executor)).is_none()
    };
    if options.libtest.list {
        let judged = target.table.judge(
            &target.program.catalog,
            executor.run(&cases, false, is_wanted)?,
            is_sanitized(&executor),
        );
        libtest::list(
            options,
            judged.iter().filter(|it| is_skipped(it)).map(|it| &*it.case().name),
        );
        return Ok(Colour::Green);
    }
    options.say(heading(target, &executor.description));
    if let Some(seed) = options.shuffle {
        let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
        options.say(field("order", &format!("--shuffle={seed}")).trim_end());
        fastrand::Rng::with_seed(seed).shuffle(&mut cases);
    }

    let results = executor.run(&cases, options.libtest.show_output, is_wanted)?;
    let table = if options.bless {
        bless::write(target, &executor, &results)?
    } else {
        target.table.clone()
    };
    let mut run = judge(target, &executor, &table, results);
    libtest::tell(options, libtest::trials(options, &run, |case| case.name.clone()));
    if let Some(Verdict::Skipped(why)) =
        run.selected.first().map(|it| &it.verdict).filter(|_| run.selected.iter().all(is_skipped))
    {
        bail!("every selected case was skipped, so there is no verdict: {why}");
    }
    // Back into the catalogue's order.
    run.selected.sort_by_key(|judged| std::ptr::from_ref(judged.case()));
    tell_asides(target, &run);
    // It costs a build, which whoever reruns a few cases is spared.
    if options.report.is_some() || run.omitted.iter().all(|(_, why)| *why != Omission::FilteredOut)
    {
        run.footprint = executor.footprint();
    }
    if let Some(folder) = &options.report {
        report::write(&Report::new(&run), folder)?;
        options.say(field("report", &folder.join("report.html").display().to_string()).trim_end());
    }
    options.say(run.closing(target));
    Ok(Colour::red_if(run.selected.iter().any(|judged| judged.red().is_some())))
}

/// The cases that the command line asks for, and that are for this subject.
pub fn select<'a>(target: &Target<'a>) -> Result<Vec<&'a Case>> {
    let options = target.options;
    let is_wanted = |case: &&Case| {
        let suite = if case.finding.is_some() { Suite::Hardening } else { Suite::Baseline };
        target.speaks(case)
            && options.suite.is_none_or(|wanted| wanted == suite)
            && (options.finding.is_empty()
                || options.finding.iter().any(|id| case.finding == Some(id)))
            && (options.statement.is_empty()
                || case.statements.iter().any(|id| options.statement.contains(id)))
            && libtest::is_selected(options, &case.name)
    };
    let cases: Vec<_> = target.program.catalog.cases.iter().filter(is_wanted).collect();
    ensure!(!cases.is_empty(), "no case is selected; --list shows those of this subject");
    Ok(cases)
}

/// A client that is not compiled here has no memory errors to miss.
pub fn is_sanitized(executor: &Executor) -> bool {
    executor.description.sanitizers || executor.description.compiler.is_none()
}

/// Also records the timeline of each failure that is to be shown.
pub fn judge<'a>(
    target: &Target<'a>,
    executor: &Executor,
    table: &'a Table,
    results: Vec<Ran<'a>>,
) -> Run<'a> {
    let (catalog, options) = (&target.program.catalog, target.options);
    let selected = table.judge(catalog, results, is_sanitized(executor));
    let is_omitted = |case: &&Case| {
        case.api != INTEROP && !selected.iter().any(|judged| std::ptr::eq(judged.case(), *case))
    };
    let why =
        |case| (case, if target.speaks(case) { Omission::FilteredOut } else { Omission::OtherApi });
    let omitted = catalog.cases.iter().filter(is_omitted).map(why).collect();
    let rerun = target.command_with(
        &[
            if target.options.interop { &["--interop"][..] } else { &[] },
            &["--nocapture", "--exact"],
        ]
        .concat(),
    );
    let (setting, footprint) = (setting(target, executor), Footprint::default());
    let mut run = Run { setting, table, catalog, selected, omitted, rerun, footprint };

    let shows_all = options.is_verbose() || options.is_json() || options.report.is_some();
    let clearest: Vec<_> = run.groups().iter().map(|group| group[0]).collect();
    let shown = run
        .selected
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| shows_all || clearest.contains(index));
    let points = shown.filter_map(|(_, it)| {
        Some((it.case(), &mut it.charged.ran.observation.points[it.decisive?.0]))
    });
    executor.illustrate(points.collect(), |point| options.interop || replays_red(executor, point));
    run
}

/// Whether the timeline, saved as it is shown, fails without the case's own check.
fn replays_red(executor: &Executor, point: &Point) -> bool {
    let gravest = |point: &Point| {
        point
            .failures
            .iter()
            .filter(|it| it.symptom != Symptom::Unexpected)
            .map(Failure::gravity)
            .max()
    };
    let Some((wanted, parsed)) =
        gravest(point).zip(notation::parse(abridged(&point.timeline.to_string()).as_bytes()).ok())
    else {
        return false;
    };
    let replayed = executor.perform(Task::Scenario(parsed.scenario), Sweep::default());
    replayed.is_ok_and(|seen| seen.points.iter().any(|point| gravest(point) >= Some(wanted)))
}

fn is_skipped(judged: &Judged) -> bool {
    matches!(judged.verdict, Verdict::Skipped(_))
}

pub fn tell_asides(target: &Target, run: &Run) {
    let options = target.options;
    if options.is_verbose() {
        run.look_up_frames();
        run.selected
            .iter()
            .filter_map(|judged| run.aside(judged, options.libtest.show_output))
            .for_each(|text| options.say(text));
    }
}
