//! Tells a run in libtest's words, which cargo, nextest and editors know.

use std::cmp::Reverse;

use conform_harness::Case;
use conform_sandbox::printable;
use libtest_mimic::{Arguments, Completion, Trial};

use crate::cli::Options;
use crate::ledger::Verdict;
use crate::report::{Run, field};

/// How many of the other cases with one cause are named.
const MOST_NAMED: usize = 3;
/// `--quiet` explains in full only the causes that fit in this many lines, and always one.
const QUIET_LINES: usize = 100;
/// How many of the causes that it then leaves out get a line.
const MOST_LISTED: usize = 12;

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

/// What to say of each red case. A cause is explained once, under its clearest case.
///
/// `--quiet` leaves its other cases out. One fault can fail checks of many kinds, so it also gives
/// the lesser causes a line each, once the graver ones have filled a screen.
fn messages(options: &Options, run: &Run, name: impl Fn(&Case) -> String) -> Vec<Option<String>> {
    let in_full = options.is_json() || options.is_verbose();
    let is_brief = options.is_quiet() && !in_full;
    let mut messages = vec![None; run.selected.len()];
    let (mut groups, mut lines, mut lesser) = (run.groups(), 0, Vec::new());
    groups.sort_by_key(|group| Reverse(run.selected[group[0]].shown().map(|(_, it)| it.gravity())));
    for group in &groups {
        let names: Vec<_> = group.iter().map(|index| name(run.selected[*index].case())).collect();
        for index in group[1..].iter().filter(|_| !is_brief) {
            let same = || format!("The same cause as {}.", names[0]);
            messages[*index] =
                Some(if in_full { run.explain(&run.selected[*index]) } else { same() });
        }
        let clearest = &run.selected[group[0]];
        let message =
            format!("{}\n{}", run.explain(clearest).trim_end(), field("also", &also(&names[1..])));
        // libtest adds three lines of its own.
        let with_it = lines + message.lines().count() + 3;
        if is_brief && lines > 0 && with_it > QUIET_LINES {
            let advice = clearest.red().and_then(|red| red.advice.lines().next());
            let gist = clearest
                .shown()
                .map(|(_, it)| format!("expected {}; got {}", it.expected, it.actual));
            let gist = gist.unwrap_or_else(|| advice.unwrap_or_default().into());
            lesser.push(format!("\n    {}: {gist:.120}", names[0]));
        } else {
            (lines, messages[group[0]]) = (with_it, Some(message.trim_end().to_owned()));
        }
    }
    if let Some(last) = messages.iter_mut().flatten().last().filter(|_| !lesser.is_empty()) {
        let listed = lesser[..lesser.len().min(MOST_LISTED)].concat();
        *last += &printable(&format!(
            "\n\n{} more failures, which a run without --quiet explains:{listed}",
            lesser.len()
        ));
    }
    messages
}

fn also(others: &[String]) -> String {
    let (count, more) = (others.len(), if others.len() > MOST_NAMED { ", ..." } else { "" });
    let named = others[..count.min(MOST_NAMED)].join(", ");
    if count == 0 {
        String::new()
    } else {
        format!("{count} more cases with this cause: {named}{more}")
    }
}

pub fn trials(options: &Options, run: &Run, name: impl Fn(&Case) -> String) -> Vec<Trial> {
    let messages = messages(options, run, &name);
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
