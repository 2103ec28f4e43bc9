//! `--diff DIR`: runs the cases on the subject and on a second library, and shows what differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use conform_harness::subject::Order;
use conform_harness::{Case, FailureKind, Habit, Habits, Observation, Point};
use rayon::prelude::*;

use super::suite;
use crate::cli::Options;
use crate::difference::Difference;
use crate::ledger::Verdict;
use crate::report::{field, heading, library};
use crate::results::{Colour, Ran};
use crate::target::Target;

/// Timelines are large, so only those of this many cases are held at once.
const CASES_AT_ONCE: usize = 16;
/// How many of a group's other cases are named without `--nocapture`.
const MOST_NAMES: usize = 3;
const SIDES: [&str; 2] = ["the first library (-)", "the second library (+)"];

enum Compared {
    /// Neither library can run it.
    Skipped,
    /// Says which library cannot run it, and why.
    OneSided(String),
    /// The suite itself failed on both, which shows nothing about either.
    Broken(String),
    /// A line for each habit that has changed.
    Habits(Vec<String>),
    /// One example of each kind of difference.
    Ran { examples: Vec<Example>, passes_on_both: bool },
}

struct Example {
    point: String,
    difference: Difference,
}

impl Example {
    fn newly_fails(&self) -> bool {
        self.difference.fails() == [false, true]
    }

    /// The least is shown: a new failure if there is one, and a short one.
    fn rank(&self) -> (bool, usize) {
        (!self.newly_fails(), self.difference.size())
    }
}

pub fn run(target: &Target, other: &Path) -> Result<Colour> {
    let (options, first) = (target.options, target.executor(&target.order, &[])?);
    ensure!(first.description.compiler.is_some(), "--diff compares two C++ libraries");
    let identity = target.program.identify(other)?;
    let second =
        target.executor(&Order { library: Some(other.into()), ..target.order.clone() }, &[])?;
    let cases = suite::select(target)?;
    options.say(heading(target, &first.description));
    options.say(field("against", &library(&identity)));

    // Without sanitizers, what follows a memory defect differs from run to run.
    let is_steady = |ran: &Ran| {
        target.order.sanitize
            || !matches!(target.table.admit(ran.case, &[], false), Some(Verdict::Skipped(_)))
    };
    let mut results = Vec::new();
    for cases in cases.chunks(CASES_AT_ONCE) {
        let (old, new) = std::thread::scope(|scope| {
            let old = scope.spawn(|| first.run(cases, true, is_steady));
            let new = second.run(cases, true, is_steady);
            anyhow::Ok((old.join().expect("it does not panic")?, new?))
        })?;
        first.threads.install(|| {
            results.par_extend(
                old.into_par_iter().zip(new).map(|(old, new)| (old.case, compare(&old, &new))),
            )
        });
    }
    let command = |name: &str| {
        target.command_with(&["--diff", &other.to_string_lossy(), "--nocapture", "--exact", name])
    };
    let in_full = options.is_verbose();
    let sections = [
        // No verdict would tell of these.
        ("Changes in cases that pass on both sides", differences(&results, true, in_full, command)),
        ("Changed habits", changed_habits(&results)),
        (
            "Changes in cases that fail on one side or both",
            differences(&results, false, in_full, command),
        ),
        ("Cases that only one side can run", one_sided(&results, in_full)),
    ];
    for (title, paragraphs) in sections.into_iter().filter(|(_, all)| !all.is_empty()) {
        options.say(format!("==== {title} ====\n\n{}", paragraphs.join("\n")));
    }
    // Any edit moves it, so it is no difference in behaviour.
    let footprint = first.footprint().changes(&second.footprint());
    if !footprint.is_empty() {
        options.say(format!("==== Footprint ====\n\n{footprint}"));
    }
    conclude(options, &results)
}

fn compare(old: &Ran, new: &Ran) -> Compared {
    if let Some((old, new)) = old.habits.zip(new.habits) {
        return compare_habits(old, new);
    }
    match [old, new].map(|ran| ran.missing.first()) {
        [Some(need), None] => return Compared::OneSided(format!("{} lacks {need}", SIDES[0])),
        [None, Some(need)] => return Compared::OneSided(format!("{} lacks {need}", SIDES[1])),
        _ if old.observation.points.is_empty() => return Compared::Skipped,
        _ => {}
    }
    let [old_points, new_points] = [old, new].map(|ran| keyed(&ran.observation));
    let mut new_by_key: HashMap<_, _> = new_points.iter().copied().collect();
    let mut pairs: Vec<_> = old_points
        .iter()
        .map(|(key, point)| (key.0, [Some(*point), new_by_key.remove(key)]))
        .collect();
    pairs.extend(
        new_points
            .iter()
            .filter(|(key, _)| new_by_key.contains_key(key))
            .map(|(key, point)| (key.0, [None, Some(*point)])),
    );
    let mut examples = BTreeMap::new();
    for (label, difference) in
        pairs.into_iter().filter_map(|(label, pair)| Some((label, Difference::between(pair)?)))
    {
        let (gist, example) =
            (difference.gist.clone(), Example { point: label.to_owned(), difference });
        if examples.get(&gist).is_none_or(|kept: &Example| example.rank() < kept.rank()) {
            examples.insert(gist, example);
        }
    }
    match old.observation.failures().find(|failure| failure.kind == FailureKind::Harness) {
        Some(failure) if examples.is_empty() => Compared::Broken(failure.actual.clone()),
        _ => Compared::Ran {
            examples: examples.into_values().collect(),
            passes_on_both: old.observation.passed() && new.observation.passed(),
        },
    }
}

fn compare_habits(old: Habits, new: Habits) -> Compared {
    let changed = Habit::NAMED.iter().filter(|(_, habit)| old[*habit] != new[*habit]);
    let line =
        |&(name, habit): &(_, Habit)| format!("{name}: {} becomes {}\n", old[habit], new[habit]);
    Compared::Habits(changed.map(line).collect())
}

/// Each point under its label, and how many before it have the same. Two libraries may have
/// different points, as when a sweep covers the buffer.
fn keyed(observation: &Observation) -> Vec<((&str, usize), &Point)> {
    let mut counts = HashMap::new();
    let points = observation.points.iter();
    points
        .map(|point| {
            (
                (
                    &*point.label,
                    *counts.entry(&point.label).and_modify(|count| *count += 1).or_insert(0),
                ),
                point,
            )
        })
        .collect()
}

type Results<'a> = [(&'a Case, Compared)];

/// A paragraph for each kind of difference, the commonest first, with one example.
fn differences(
    results: &Results,
    of_passing: bool,
    in_full: bool,
    command: impl Fn(&str) -> String,
) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (case, compared) in results {
        let Compared::Ran { examples, passes_on_both } = compared else { continue };
        for example in examples.iter().filter(|_| *passes_on_both == of_passing) {
            groups.entry(&example.difference.gist).or_default().push((&*case.name, example));
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    let paragraph = |(gist, mut members): (_, Vec<(&str, &Example)>)| {
        members.sort_by_cached_key(|(_, example)| example.rank());
        let (name, Example { point, difference }) = members[0];
        let at = if point.is_empty() { String::new() } else { format!(", at {point}") };
        let others: Vec<_> = members[1..].iter().map(|(name, _)| *name).collect();
        let worse = match members.iter().filter(|(_, example)| example.newly_fails()).count() {
            0 => String::new(),
            count => format!(" ({count} newly failing)"),
        };
        [
            format!("{}{worse}: {gist}\n", counted(members.len())),
            field("example", &format!("{name}{at}")),
            if in_full { difference.full() } else { difference.brief() },
            field("also", &named(&others, in_full)),
            field("in full", &if in_full { String::new() } else { command(name) }),
        ]
        .concat()
    };
    groups.into_iter().map(paragraph).collect()
}

fn changed_habits(results: &Results) -> Vec<String> {
    let paragraph = |(_, compared): &(_, Compared)| match compared {
        Compared::Habits(changes) if !changes.is_empty() => Some(changes.concat()),
        _ => None,
    };
    results.iter().filter_map(paragraph).collect()
}

fn one_sided(results: &Results, in_full: bool) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (case, compared) in results {
        if let Compared::OneSided(why) = compared {
            groups.entry(why).or_default().push(&*case.name);
        }
    }
    let paragraph = |(why, names): (_, Vec<_>)| {
        format!("{} on one side only: {why}\n", counted(names.len()))
            + &field("cases", &named(&names, in_full))
    };
    groups.into_iter().map(paragraph).collect()
}

fn counted(cases: usize) -> String {
    format!("{cases} case{}", if cases == 1 { "" } else { "s" })
}

fn named(names: &[&str], in_full: bool) -> String {
    match names.split_at_checked(MOST_NAMES) {
        Some((first, more @ [_, _, ..])) if !in_full => {
            format!("{} and {} more", first.join(", "), more.len())
        }
        _ => names.join(", "),
    }
}

fn conclude(options: &Options, results: &Results) -> Result<Colour> {
    let (mut same, mut differ, mut one_sided, mut skipped) = (0, 0, 0, 0);
    for (case, compared) in results {
        match compared {
            Compared::Ran { examples, .. } if examples.is_empty() => same += 1,
            Compared::Habits(changes) if changes.is_empty() => same += 1,
            Compared::Ran { .. } | Compared::Habits(_) => differ += 1,
            Compared::OneSided(_) => one_sided += 1,
            Compared::Skipped => skipped += 1,
            Compared::Broken(words) => bail!("cannot compare {}: {words}", case.name),
        }
    }
    ensure!(skipped < results.len(), "no selected case can run on either library");
    let is_different = differ + one_sided > 0;
    options.say(format!(
        "verdict: {}. {same} the same, {differ} differ, {one_sided} on one side only, {skipped} skipped",
        if is_different { "DIFFERENT" } else { "no difference" }
    ));
    Ok(Colour::red_if(is_different))
}
