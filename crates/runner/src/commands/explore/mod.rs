//! `--explore`: searches for failures on every core, shrinks them, and says which are known.

mod groups;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use conform_explore::{Backlog, Cause, shrink};
use conform_harness::sweep::Sweep;
use conform_harness::{Failure, Finding, Point, notation};
use mock_transport::Event;

use crate::executor::Executor;
use crate::report::{field, heading};
use crate::results::Colour;
use crate::target::Target;
use crate::worker::Task;
use groups::{Example, Groups};

/// Enough that a fork costs little beside them, and few enough that a library's leaks stay small.
const BATCH: usize = 1024;
const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
/// Only a client that spins until its CPU limit, candidate after candidate, takes this long.
const LONGEST_SHRINKING: Duration = Duration::from_secs(15);

pub fn run(target: &Target, time: Duration) -> Result<Colour> {
    let options = target.options;
    let groups = Groups::new(options.out.as_deref())?;
    let executor = target.executor(&target.order, &[])?;
    options.say(heading(target, &executor.description));
    executor.ready()?;
    let plan = format!(
        "for {} s on {} thread(s), with --seed {}",
        time.as_secs_f64(),
        options.threads(),
        options.seed
    );
    options.say(field("exploring", &plan));

    let tally = Mutex::new(Tally { groups, backlog: Backlog::default(), run: 0, reports: 0 });
    let (next_batch, has_failed) = Default::default();
    let explorer =
        Explorer { target, executor, time, next_batch, has_failed, began: Instant::now(), tally };
    let ends = explorer
        .executor
        .threads
        .broadcast(|_| explorer.work().inspect_err(|_| explorer.has_failed.store(true, Relaxed)));
    // What was found before an error is still worth having.
    let tally = explorer.tally();
    options.say(tally.groups.report(target) + &explorer.progress(&tally));
    ends.into_iter().collect::<Result<()>>()?;
    let (explained, unexplained) = tally.groups.counts();
    options.say(format!(
        "\nverdict: {}. {unexplained} unexplained, {explained} explained by open findings",
        if unexplained == 0 { "green" } else { "RED" }
    ));
    Ok(Colour::red_if(unexplained > 0))
}

struct Explorer<'a> {
    target: &'a Target<'a>,
    executor: Executor<'a>,
    time: Duration,
    next_batch: AtomicU64,
    has_failed: AtomicBool,
    began: Instant,
    tally: Mutex<Tally>,
}

struct Tally {
    backlog: Backlog,
    groups: Groups,
    /// How many scenarios have been run.
    run: usize,
    /// How many periods of progress have been reported.
    reports: u32,
}

impl Explorer<'_> {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("no panic under this lock")
    }

    /// One thread's share. Half of its time is for searching, however much fails.
    fn work(&self) -> Result<()> {
        let (mut searching, mut examining) = (Duration::ZERO, Duration::ZERO);
        while !self.has_failed.load(Relaxed) {
            // No new cause is left unexamined when time is up, or a green verdict could be wrong.
            let is_over = !searching.is_zero() && searching + examining >= self.time;
            let next = (is_over || examining < searching)
                .then(|| self.tally().backlog.next(is_over))
                .flatten();
            let began = Instant::now();
            match next {
                Some((cause, number)) => {
                    examining += self.examine(&cause, number).map(|()| began.elapsed())?
                }
                None if is_over => break,
                None => searching += self.search().map(|()| began.elapsed())?,
            }
            self.report_progress();
        }
        Ok(())
    }

    fn explanation(&self, failure: &Failure) -> Option<&Finding> {
        self.target.table.explanation(&self.target.program.catalog, failure)
    }

    /// The first that no deviation covers. What follows one that is covered means little.
    fn news<'p>(&self, point: &'p Point) -> Option<&'p Failure> {
        point.failures.first().filter(|failure| self.target.table.deviation_for(failure).is_none())
    }

    fn scenarios(&self, first: u64, count: usize) -> Task {
        let has_wide_clock = self.executor.has_wide_clock();
        Task::Search { seed: self.target.options.seed, first, count, has_wide_clock }
    }

    fn search(&self) -> Result<()> {
        let first = self.next_batch.fetch_add(BATCH as u64, Relaxed);
        let points = self.executor.perform(self.scenarios(first, BATCH), Sweep::default())?.points;
        let tally = &mut *self.tally();
        tally.run += points.len();
        for (path, failure) in
            points.iter().filter_map(|point| Some((&point.path, self.news(point)?)))
        {
            let number = first
                + *path.first().with_context(|| {
                    format!("a process ended between scenarios:\n{}", failure.output)
                })? as u64;
            ensure!(
                failure.is_conclusive(),
                "scenario {number} failed {}: {}",
                failure.expected,
                failure.actual
            );
            tally.backlog.add(Cause::of(failure), number, self.explanation(failure).is_some());
        }
        Ok(())
    }

    /// Runs one scenario in a process of its own, since a batch may leave state behind.
    fn alone(&self, task: Task, timelines: bool) -> Result<Point> {
        let sweep = Sweep { timelines, ..Sweep::default() };
        self.executor.perform(task, sweep)?.points.pop().context("a scenario did not run")
    }

    /// Shrinks a failure and files it.
    fn examine(&self, cause: &Cause, number: u64) -> Result<()> {
        let (seed, began) = (self.target.options.seed, Instant::now());
        let mut timeline = self.alone(self.scenarios(number, 1), true)?.timeline;
        // What the client did may be longer than a scenario may be.
        timeline.0.retain(|entry| matches!(entry.event, Event::Step(_)));
        let scenario =
            shrink(notation::parse(timeline.to_string().as_bytes())?.scenario, |candidate| {
                let fails = |point: Point| {
                    point
                        .failures
                        .first()
                        .is_some_and(|failure| Cause::of(failure).is_within(cause))
                };
                began.elapsed() < LONGEST_SHRINKING
                    && self.alone(Task::Scenario(candidate.clone()), false).is_ok_and(fails)
            });
        if let Some(doubt) = self.executor.doubt_about_rollover(&scenario) {
            self.say_at_this_time(&format!("scenario {number} is left out, since {doubt}"));
            return Ok(());
        }
        let point = self.alone(Task::Scenario(scenario.clone()), true)?;
        let failure = point.failures.first().cloned().unwrap_or_else(|| {
            *Failure::new(
                "a client does not depend on the clients before it, as through a static variable",
                "it failed in a batch, and passes alone",
            )
        });
        let finding = self.explanation(&failure);
        let example = Example {
            scenario,
            point,
            failure,
            origin: format!("scenario {number} of --seed {seed}"),
        };
        let news = self.tally().groups.add(example, finding)?;
        news.into_iter().for_each(|news| self.say_at_this_time(&news));
        Ok(())
    }

    fn report_progress(&self) {
        let tally = &mut *self.tally();
        if self.began.elapsed() >= PROGRESS_PERIOD * (tally.reports + 1) {
            tally.reports = self.began.elapsed().div_duration_f64(PROGRESS_PERIOD) as u32;
            self.say_at_this_time(&self.progress(tally));
        }
    }

    fn say_at_this_time(&self, text: &str) {
        self.target.options.say(format!("{:>5} s  {text}", self.began.elapsed().as_secs()));
    }

    fn progress(&self, tally: &Tally) -> String {
        let rate = tally.run as f64 / self.began.elapsed().as_secs_f64();
        let ((failed, examined), (explained, unexplained)) =
            (tally.backlog.counts(), tally.groups.counts());
        format!(
            "{} scenarios ({rate:.0} a second), {failed} failed, {examined} shrunk, {} groups",
            tally.run,
            explained + unexplained
        )
    }
}
