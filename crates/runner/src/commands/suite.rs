//! The main job: select cases, run them, and judge each by the ledger.

use anyhow::{Result, ensure};
use conform_harness::{Case, INTEROP};

use super::{bless, libtest};
use crate::cli::Suite;
use crate::executor::Executor;
use crate::ledger::{Table, Verdict};
use crate::report::{self, Judged, Omission, Report, Run, Setting, field, heading};
use crate::results::{Colour, Ran};
use crate::target::Target;

pub fn run(target: &Target) -> Result<Colour> {
    let options = target.options;
    if options.libtest.list {
        libtest::list(options, select(target).unwrap_or_default().iter().map(|case| &*case.name));
        return Ok(Colour::Green);
    }
    let mut cases = select(target)?;
    let executor = target.executor(&target.order, &[])?;
    options.say(heading(target, &executor.description));
    if let Some(seed) = options.shuffle {
        let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
        options.say(field("order", &format!("--shuffle={seed}")).trim_end());
        fastrand::Rng::with_seed(seed).shuffle(&mut cases);
    }

    let is_wanted = |ran: &Ran| {
        options.bless || target.table.admit(ran.case, &[], is_sanitized(&executor)).is_none()
    };
    let results = executor.run(&cases, options.libtest.show_output, is_wanted)?;
    let table = if options.bless {
        bless::write(target, &executor, &results)?
    } else {
        target.table.clone()
    };
    let mut run = judge(target, &executor, &table, results);
    libtest::tell(
        options,
        run.selected
            .iter()
            .map(|judged| libtest::trial(&run, judged, &judged.ran.case.name))
            .collect(),
    );
    // Back into the catalogue's order.
    run.selected.sort_by_key(|judged| std::ptr::from_ref(judged.ran.case));
    tell_asides(target, &run);
    if let Some(folder) = &options.report {
        report::write(&Report::new(&run), folder)?;
        options.say(field("report", &folder.join("report.html").display().to_string()).trim_end());
    }
    options.say(run.closing(target));
    Ok(Colour::red_if(run.selected.iter().any(Judged::is_red)))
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
    let mut selected: Vec<_> =
        results.into_iter().map(|ran| Judged::new(ran, table, is_sanitized(executor))).collect();
    let shows_all = target.options.is_verbose() || target.options.report.is_some();
    let shown = selected.iter_mut().filter(|judged| {
        judged.is_red() || shows_all && judged.verdict == Verdict::ExpectedFailure
    });
    executor.illustrate(
        shown
            .filter_map(|judged| {
                Some((judged.ran.case, &mut judged.ran.observation.points[judged.decisive?.0]))
            })
            .collect(),
    );

    let catalog = &target.program.catalog;
    let is_omitted = |case: &&Case| {
        case.api != INTEROP && !selected.iter().any(|judged| std::ptr::eq(judged.ran.case, *case))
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
    Run { setting: setting(target, executor), table, catalog, selected, omitted, rerun }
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

fn setting(target: &Target, executor: &Executor) -> Setting {
    let (id, built) = (target.table.id.clone(), executor.description.clone());
    let title = match &target.identity {
        Some(library) => {
            let folder = || Some(library.root.file_name()?.display().to_string());
            Vec::from_iter(
                library.name.clone().or_else(folder).into_iter().chain(library.version.clone()),
            )
            .join(" ")
        }
        None if built.is_example => format!("The bundled client, as \"{id}\""),
        None => id.clone(),
    };
    Setting {
        id,
        title,
        stand_in: built.is_example,
        folder: target.identity.as_ref().map(|library| library.root.display().to_string()),
        ledger: target.ledger.path().display().to_string(),
        defines: built.defines,
        compiler: built.compiler,
        sanitizers: built.sanitizers,
    }
}
