//! `--diff DIR`: runs the cases on the subject and on a second library, and shows what differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use conform_harness::points::{Keep, Trace};
use conform_runner::difference::{Course, Difference};
use conform_runner::ledger::Verdict;
use conform_runner::{Failure, FailureKind};
use mock_transport::Timeline;
use pubsub_sys::{Layout, Recipe, Source};

use crate::cli::Options;
use crate::explain::field;
use crate::lab::{Lab, in_parallel};
use crate::registry::Listed;
use crate::subject::Subject;
use crate::{Colour, suite, summary};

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
    /// One example of each kind of difference.
    Ran(Vec<Example>),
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

pub fn run(options: &Options, subject: &Subject, other: &Path) -> Result<Colour> {
    let recipe = subject.recipe.clone().context("--diff compares two C++ libraries")?;
    let (layout, sanitize) = (Layout::find(other)?, recipe.sanitize);
    let second = Recipe {
        source: Source::Folder(other.to_owned()),
        // The stand-in's own defines are not the user's.
        defines: subject.table.defines.clone(),
        ..recipe.clone()
    };
    let cases = suite::select(options, subject);
    suite::ensure_runnable(options, &cases)?;
    let labs = [Lab::new(Some(recipe))?, Lab::new(Some(second))?];
    options.say(summary::heading(subject, &labs[0]));
    options.say(field("against", &summary::library(&layout)));
    in_parallel(&labs, labs.len(), Lab::ready).into_iter().try_for_each(|ready| ready.map(drop))?;

    let compared = in_parallel(&cases, options.threads(), |listed| {
        let fits = labs.each_ref().map(|lab| lab.fit(listed.case));
        // Without sanitizers, what follows a memory defect differs from run to run.
        let unsteady = || {
            let verdict = subject.table.admit(&listed.info, &[], sanitize);
            matches!(verdict, Some(Verdict::Skipped(_)))
        };
        match fits.each_ref().map(|fit| fit.missing.first()) {
            [Some(_), Some(_)] => Compared::Skipped,
            [Some(need), None] => Compared::OneSided(format!("{} lacks {need}", SIDES[0])),
            [None, Some(need)] => Compared::OneSided(format!("{} lacks {need}", SIDES[1])),
            [None, None] if unsteady() => Compared::Skipped,
            [None, None] => compare(&[0, 1].map(|at| labs[at].run(listed, &fits[at], Keep::All))),
        }
    });
    let results: Vec<_> = cases.into_iter().zip(compared).collect();
    let command = |name: &str| {
        subject.command_with(&["--diff", &other.to_string_lossy(), "--nocapture", "--exact", name])
    };
    let in_full = options.libtest.nocapture || options.libtest.show_output;
    let groups = differences(&results, in_full, command);
    groups.into_iter().chain(one_sided(&results, in_full)).for_each(|text| options.say(text));
    conclude(options, &results)
}

fn compare(traces: &[Trace; 2]) -> Compared {
    let sides = traces.each_ref().map(Points::of);
    let mut seen = HashSet::new();
    let mut examples = BTreeMap::new();
    for point in sides.iter().flat_map(|side| &side.order).filter(|point| seen.insert(**point)) {
        if let Some(difference) = Difference::between(sides.each_ref().map(|it| it.course(point))) {
            let (gist, example) =
                (difference.gist.clone(), Example { point: point.0.to_owned(), difference });
            if examples.get(&gist).is_none_or(|kept: &Example| example.rank() < kept.rank()) {
                examples.insert(gist, example);
            }
        }
    }
    let mut failures = traces[0].observation.failures.iter();
    match failures.find(|failure| failure.kind == FailureKind::Harness) {
        Some(failure) if examples.is_empty() => Compared::Broken(failure.actual.clone()),
        _ => Compared::Ran(examples.into_values().collect()),
    }
}

/// A point's label, and how many before it have the same.
type Point<'a> = (&'a str, usize);

/// A trace by its points. Two libraries may have different ones, as when a sweep covers the buffer.
#[derive(Default)]
struct Points<'a> {
    order: Vec<Point<'a>>,
    timelines: HashMap<&'a str, Vec<&'a Timeline>>,
    failures: HashMap<&'a str, Vec<&'a Failure>>,
}

impl<'a> Points<'a> {
    fn of(trace: &'a Trace) -> Self {
        let mut points = Self::default();
        for (label, timeline) in &trace.timelines {
            let same = points.timelines.entry(label).or_default();
            points.order.push((label, same.len()));
            same.push(timeline);
        }
        for failure in &trace.observation.failures {
            points.order.push((&failure.point, 0));
            points.failures.entry(&failure.point).or_default().push(failure);
        }
        points
    }

    fn course(&self, (label, nth): &Point<'a>) -> Option<Course<'_>> {
        static EMPTY: Timeline = Timeline(Vec::new());
        let failures = self.failures.get(label).map_or(&[][..], Vec::as_slice);
        let timeline = self.timelines.get(label).and_then(|same| same.get(*nth).copied());
        let timeline = timeline.or((*nth == 0 && !failures.is_empty()).then_some(&EMPTY))?;
        Some(Course { timeline, failures })
    }
}

type Results = [(&'static Listed, Compared)];

/// A paragraph for each kind of difference, the commonest first, with one example.
fn differences(results: &Results, in_full: bool, command: impl Fn(&str) -> String) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (listed, compared) in results {
        let Compared::Ran(examples) = compared else { continue };
        for example in examples {
            groups.entry(&example.difference.gist).or_default().push((&*listed.info.name, example));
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

fn one_sided(results: &Results, in_full: bool) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (listed, compared) in results {
        if let Compared::OneSided(why) = compared {
            groups.entry(why).or_default().push(&*listed.info.name);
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
    for (listed, compared) in results {
        match compared {
            Compared::Ran(examples) if examples.is_empty() => same += 1,
            Compared::Ran(_) => differ += 1,
            Compared::OneSided(_) => one_sided += 1,
            Compared::Skipped => skipped += 1,
            Compared::Broken(words) => bail!("cannot compare {}: {words}", listed.info.name),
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
