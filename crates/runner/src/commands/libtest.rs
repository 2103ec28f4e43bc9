//! Tells a run in libtest's words, which cargo, nextest and editors know.

use conform_harness::Case;
use libtest_mimic::{Arguments, Completion, Trial};

use crate::cli::Options;
use crate::ledger::Verdict;
use crate::report::{Run, field};

/// How many of the other cases with one cause are named.
const MOST_NAMED: usize = 3;

/// For listing and filtering, which never run it.
fn named(name: &str) -> Trial {
    Trial::test(name, || unreachable!("only the name is used"))
}

pub fn is_selected(options: &Options, name: &str) -> bool {
    !Arguments { ignored: false, ..options.libtest.clone() }.is_filtered_out(&named(name))
}

pub fn list<'a>(options: &Options, names: impl Iterator<Item = &'a str>) {
    let _ = libtest_mimic::run(
        &Arguments { ignored: false, ..options.libtest.clone() },
        names.map(named).collect(),
    );
}

/// Each cause of a red verdict is explained once, under its clearest case. `--quiet` leaves its other cases out.
pub fn trials(options: &Options, run: &Run, name: impl Fn(&Case) -> String) -> Vec<Trial> {
    let mut messages = vec![None; run.selected.len()];
    for group in run.groups() {
        let names: Vec<_> = group.iter().map(|index| name(run.selected[*index].case())).collect();
        for index in &group[1..] {
            let in_full = options.is_json() || options.is_verbose();
            messages[*index] = if in_full {
                Some(run.explain(&run.selected[*index]))
            } else {
                (!options.is_quiet()).then(|| format!("The same cause as {}.", names[0]))
            };
        }
        let more = if names.len() > MOST_NAMED + 1 { ", ..." } else { "" };
        let also = (names.len() > 1).then(|| {
            format!(
                "{} more cases with this cause: {}{more}",
                names.len() - 1,
                names[1..names.len().min(MOST_NAMED + 1)].join(", ")
            )
        });
        messages[group[0]] = Some(
            format!(
                "{}\n{}",
                run.explain(&run.selected[group[0]]).trim_end(),
                field("also", &also.unwrap_or_default())
            )
            .trim_end()
            .into(),
        );
    }
    let trials =
        run.selected.iter().zip(messages).filter_map(|(judged, message): (_, Option<String>)| {
            let case = judged.case();
            let completion = match &judged.verdict {
                Verdict::Ok | Verdict::ExpectedFailure => Ok(Completion::Completed),
                Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
                Verdict::Red(_) => Err(message?.into()),
            };
            let trial = Trial::ignorable_test(name(case), move || completion);
            // libtest has no word for an expected failure, and a bare "ok" would mislead.
            Some(
                match (
                    run.table.expects_failure(case),
                    case.finding.filter(|_| run.table.deviation(case).is_none()),
                ) {
                    (false, _) => trial,
                    (true, Some(id)) => trial.with_kind(format!("{id} open")),
                    (true, None) => trial.with_kind("deviation"),
                },
            )
        });
    trials.collect()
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
