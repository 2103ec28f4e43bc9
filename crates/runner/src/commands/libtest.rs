//! Tells a run in libtest's words, which cargo, nextest and editors know.

use conform_harness::Case;
use libtest_mimic::{Arguments, Completion, Trial};

use crate::cli::Options;
use crate::ledger::Verdict;
use crate::report::{Judged, Run};

/// For listing and filtering, which never run it.
fn named(name: &str) -> Trial {
    Trial::test(name, || unreachable!("only the name is used"))
}

pub fn is_selected(options: &Options, name: &str) -> bool {
    !options.libtest.is_filtered_out(&named(name))
}

pub fn list<'a>(options: &Options, names: impl Iterator<Item = &'a str>) {
    let _ = libtest_mimic::run(&options.libtest, names.map(named).collect());
}

pub fn trial(run: &Run, judged: &Judged, name: &str) -> Trial {
    let case: &Case = judged.ran.case;
    let completion = match &judged.verdict {
        Verdict::Ok | Verdict::ExpectedFailure => Ok(Completion::Completed),
        Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Verdict::Red(_) => Err(run.explain(judged).into()),
    };
    let trial = Trial::ignorable_test(name, move || completion);
    // libtest has no word for an expected failure, and a bare "ok" would mislead.
    match (run.table.expects_failure(case), case.finding) {
        (false, _) => trial,
        (true, Some(id)) => trial.with_kind(format!("{id} open")),
        (true, None) => trial.with_kind("deviation"),
    }
}

pub fn tell(options: &Options, trials: Vec<Trial>) {
    let arguments = Arguments {
        filter: None,
        skip: Vec::new(),
        test_threads: Some(1),
        ..options.libtest.clone()
    };
    let _ = libtest_mimic::run(&arguments, trials);
}
