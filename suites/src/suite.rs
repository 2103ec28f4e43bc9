//! The main job: select cases, run them under libtest-mimic, and judge each by the ledger.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use conform_harness::Capability;
use conform_harness::points::{Keep, Trace};
use conform_runner::ledger::{Evidence, Ledger, Table, Verdict};
use libtest_mimic::{Arguments, Completion, Trial};

use crate::cli::{Options, Suite};
use crate::explain::{Explainer, field};
use crate::lab::{Fit, Lab, in_parallel};
use crate::registry::{CASES, CATALOG, Listed};
use crate::subject::Subject;
use crate::{Colour, report, summary};

/// Every library of the family gets these from builds of their own.
const ALWAYS_SWITCHED: [Capability; 2] = [Capability::TransferLimit, Capability::WideTransferLimit];

/// A case and how it ended.
pub struct Judged {
    pub listed: &'static Listed,
    pub verdict: Verdict,
    /// Empty if it did not run.
    pub trace: Trace,
}

/// The cases that the command line asks for, and that are for this subject.
pub fn select(options: &Options, subject: &Subject) -> Vec<&'static Listed> {
    let wanted = |listed: &&Listed| {
        let (info, ids) = (&listed.info, &options.statement);
        let suite = if info.finding.is_some() { Suite::Hardening } else { Suite::Baseline };
        subject.speaks(listed.case.scope)
            && options.suite.is_none_or(|wanted| wanted == suite)
            && (options.finding.is_empty()
                || info.finding.is_some_and(|id| options.finding.contains(&id)))
            && (ids.is_empty() || info.statements.iter().any(|id| ids.contains(id)))
            && !options.libtest.is_filtered_out(&named_trial(listed))
    };
    CASES.iter().filter(wanted).collect()
}

pub fn ensure_runnable(options: &Options, cases: &[&Listed]) -> Result<()> {
    ensure!(!cases.is_empty(), "no case is selected; --list shows those of this subject");
    ensure!(options.libtest.test_threads != Some(0), "--test-threads must be at least 1");
    Ok(())
}

/// For listing and filtering, which never run it.
fn named_trial(listed: &Listed) -> Trial {
    Trial::test(&listed.info.name, || unreachable!("only the name is used"))
}

pub fn run(options: &Options, subject: &Subject) -> Result<Colour> {
    let mut cases = select(options, subject);
    if options.libtest.list {
        let _ = libtest_mimic::run(&options.libtest, cases.into_iter().map(named_trial).collect());
        return Ok(Colour::Green);
    }
    ensure_runnable(options, &cases)?;

    let lab = Arc::new(Lab::new(subject.recipe.clone())?);
    options.say(summary::heading(subject, &lab));
    // Those that wait for a further build go last.
    cases.sort_by_key(|listed| {
        listed.case.needs.iter().filter_map(|need| need.switch()).next().is_some()
    });
    if let Some(seed) = options.shuffle {
        let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
        options.say(field("order", &format!("--shuffle={seed}")).trim_end());
        fastrand::Rng::with_seed(seed).shuffle(&mut cases);
    }

    let (table, judged) = std::thread::scope(|scope| {
        let needed =
            |need: &Capability| cases.iter().any(|listed| listed.case.needs.contains(need));
        let likely = ALWAYS_SWITCHED
            .into_iter()
            .filter(needed)
            .filter(|need| !subject.table.lacks.contains(&need.name()));
        scope.spawn(|| likely.for_each(|need| lab.anticipate(need)));
        lab.ready()?;
        judge_all(options, subject, &lab, &cases)
    })?;
    ensure!(
        judged.len() == cases.len(),
        "only {} of the {} selected cases reported",
        judged.len(),
        cases.len()
    );

    let explainer = Explainer::new(subject, table);
    explainer.on_request(&judged, &options.libtest).for_each(|text| options.say(text));
    if let Some(folder) = &options.report {
        report::write(folder, subject, &lab, &explainer.table, &judged)?;
        options.say(field("report", &folder.join("report.html").display().to_string()).trim_end());
    }
    options.say(summary::closing(subject, &explainer.table, &judged));
    Ok(Colour::red_if(judged.iter().any(|case| matches!(case.verdict, Verdict::Red(_)))))
}

/// Gives the table that the cases were judged by, which `--bless` has changed, and the verdicts.
fn judge_all(
    options: &Options,
    subject: &Subject,
    lab: &Arc<Lab>,
    cases: &[&'static Listed],
) -> Result<(Table, Vec<Judged>)> {
    let keep = if options.libtest.show_output { Keep::All } else { Keep::Failures };
    let (table, traces) = match options.bless {
        true => bless(options, subject, lab, cases, keep)?,
        false => (subject.table.clone(), vec![None; cases.len()]),
    };
    let explainer = Arc::new(Explainer::new(subject, table.clone()));
    let judged = Arc::new(Mutex::new(Vec::new()));
    let sanitized = subject.recipe.as_ref().is_none_or(|recipe| recipe.sanitize);

    let trial = |(&listed, earlier): (&&'static Listed, Option<Trace>)| {
        let (lab, explainer, judged) = (lab.clone(), explainer.clone(), judged.clone());
        let trial = Trial::ignorable_test(&listed.info.name, move || {
            let (fit, table) = (lab.fit(listed.case), &explainer.table);
            let (verdict, trace) = match table.admit(&listed.info, &fit.missing, sanitized) {
                Some(verdict) => (verdict, Trace::default()),
                None => {
                    let trace = earlier.unwrap_or_else(|| lab.run(listed, &fit, keep));
                    (table.judge(&listed.info, &trace.observation), trace)
                }
            };
            let case = Judged { listed, verdict, trace };
            let completion = complete(&explainer, &case, &fit);
            judged.lock().expect("no panic under this lock").push(case);
            completion
        });
        // libtest has no word for an expected failure, and a bare "ok" would mislead.
        match (table.expects_failure(&listed.info), listed.info.finding) {
            (false, _) => trial,
            (true, Some(id)) => trial.with_kind(format!("{id} open")),
            (true, None) => trial.with_kind("deviation"),
        }
    };
    let unfiltered = Arguments { filter: None, skip: Vec::new(), ..options.libtest.clone() };
    let _ = libtest_mimic::run(&unfiltered, cases.iter().zip(traces).map(trial).collect());

    let mut judged = std::mem::take(&mut *judged.lock().expect("no panic under this lock"));
    judged.sort_by_key(|case| case.listed.index);
    Ok((table, judged))
}

fn complete(
    explainer: &Explainer,
    case: &Judged,
    fit: &Fit,
) -> Result<Completion, libtest_mimic::Failed> {
    match &case.verdict {
        Verdict::Ok | Verdict::ExpectedFailure => Ok(Completion::Completed),
        Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Verdict::Red(_) => Err(explainer.explain(case, fit.build_error.as_deref()).into()),
    }
}

/// Runs every case that can run, and writes the ledger. Gives the new table and what was seen.
fn bless(
    options: &Options,
    subject: &Subject,
    lab: &Lab,
    cases: &[&'static Listed],
    keep: Keep,
) -> Result<(Table, Vec<Option<Trace>>)> {
    let seen = in_parallel(cases, options.threads(), |listed| {
        let fit = lab.fit(listed.case);
        (fit.missing.is_empty().then(|| lab.run(listed, &fit, keep)), fit.missing)
    });
    let results = cases.iter().zip(&seen).map(|(listed, (trace, missing))| {
        let evidence = trace
            .as_ref()
            .map_or(Evidence::Missing(missing), |trace| Evidence::Ran(&trace.observation));
        (&listed.info, evidence)
    });
    let ledger = &subject.ledger;
    let (own, foreign): (Vec<_>, Vec<_>) =
        CASES.iter().partition(|listed| subject.speaks(listed.case.scope));
    // Only a new table is told what the library lacks, so it must hear all of it from a partial run too.
    let is_new = !ledger.has_table(&subject.table.id);
    let lacking: Vec<_> = own
        .iter()
        .filter(|_| is_new)
        .map(|listed| (&listed.info, lab.fit(listed.case).missing))
        .collect();
    let results = results
        .chain(lacking.iter().map(|(info, missing)| (*info, Evidence::Missing(missing))))
        .chain(foreign.iter().map(|listed| (&listed.info, Evidence::Foreign)));
    let changes =
        ledger.bless(&subject.table, subject.identity(), &results.collect::<Vec<_>>(), &CATALOG)?;
    options.say(match changes.is_empty() {
        true => format!("\n{} is up to date.", ledger.path().display()),
        false => format!("\nblessed {}:\n  {}", ledger.path().display(), changes.join("\n  ")),
    });
    if is_new && cases.len() < own.len() {
        let whole = subject.command_with(&["--bless"]);
        options.say(format!("The new table holds only what ran. To add the rest:\n    {whole}"));
    }
    let table =
        Ledger::load(ledger.path(), &CATALOG)?.select(Some(&subject.table.id), None, false)?;
    Ok((table, seen.into_iter().map(|(trace, _)| trace).collect()))
}
