//! `--explore`: searches for failures on every core, shrinks them, and says which are known.

mod attribution;
mod backlog;
mod groups;
mod suspects;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use conform_explore::job::{Account, Work};
use conform_explore::{Cause, Ending, Flaw, Scenario};
use conform_runner::FailureKind;

use crate::cli::Options;
use crate::explain::field;
use crate::lab::{Lab, in_parallel};
use crate::replay::perform;
use crate::subject::Subject;
use crate::worker::Target;
use crate::{Colour, summary};
use attribution::Attribution;
use backlog::Backlog;
use groups::{Example, Groups, Verdict};

/// Enough that a fork costs little beside them, and few enough that a library's leaks stay small.
const BATCH: u64 = 4096;
const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
/// Only a client that spins until its CPU limit, candidate after candidate, takes this long.
const LONGEST_SHRINKING: Duration = Duration::from_secs(15);

pub fn run(options: &Options, subject: &Subject, time: Duration) -> Result<Colour> {
    let groups = Groups::new(options.out.as_deref())?;
    let lab = Lab::new(subject.recipe.clone())?;
    let (seed, threads) = (options.seed, options.threads());
    options.say(summary::heading(subject, &lab));
    let target = lab.ready()?;
    let described = perform(&lab.workers, &target, Work::Describe)?;
    let defaults = described.defaults.context("the subject did not say what it starts with")?;
    let plan = format!("for {} s on {threads} thread(s), with --seed {seed}", time.as_secs_f64());
    options.say(field("exploring", &plan));

    let explorer = Explorer {
        options,
        lab: &lab,
        target,
        attribution: Attribution::new(subject, defaults),
        time,
        next_batch: AtomicU64::new(0),
        has_failed: AtomicBool::new(false),
        began: Instant::now(),
        tally: Mutex::new(Tally { groups, backlog: Backlog::default(), run: 0, reports: 0 }),
    };
    let ends = in_parallel(&vec![(); threads], threads, |()| {
        explorer.work().inspect_err(|_| explorer.has_failed.store(true, Relaxed))
    });
    // What was found before an error is still worth having.
    let tally = explorer.tally();
    options.say(tally.groups.report(subject) + &explorer.progress(&tally));
    ends.into_iter().collect::<Result<()>>()?;
    let (explained, unexplained) = tally.groups.counts();
    options.say(format!(
        "\nverdict: {}. {unexplained} unexplained, {explained} explained by open findings",
        if unexplained == 0 { "green" } else { "RED" }
    ));
    Ok(Colour::red_if(unexplained > 0))
}

struct Explorer<'a> {
    options: &'a Options,
    lab: &'a Lab,
    target: Target,
    attribution: Attribution<'a>,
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
    run: u64,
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
        let mut numbers = 0..0;
        while !self.has_failed.load(Relaxed) {
            // No cause is left unexamined when time is up, or a green verdict could be wrong.
            let is_over = !searching.is_zero() && searching + examining >= self.time;
            let may_examine = is_over || examining < searching;
            let next = may_examine.then(|| self.tally().backlog.next(is_over)).flatten();
            let began = Instant::now();
            match next {
                Some((cause, number)) => {
                    let building = self.examine(cause, number)?;
                    examining += began.elapsed().saturating_sub(building);
                }
                None if is_over => break,
                None => {
                    self.search(&mut numbers)?;
                    searching += began.elapsed();
                }
            }
            self.report_progress();
        }
        Ok(())
    }

    fn perform(&self, work: Work) -> Result<Account> {
        perform(&self.lab.workers, &self.target, work)
    }

    /// Runs what is left of a batch, or a new one, as far as one process gets.
    fn search(&self, numbers: &mut Range<u64>) -> Result<()> {
        if numbers.is_empty() {
            let start = self.next_batch.fetch_add(BATCH, Relaxed);
            *numbers = start..start + BATCH;
        }
        let seed = self.options.seed;
        let account = self.perform(Work::Search { seed, numbers: numbers.clone() })?;
        let fatal = account.flaws.last().filter(|_| account.ended_early);
        let reached = fatal.map_or(numbers.end, |(number, _)| number + 1);
        ensure!(reached > numbers.start, "a process ended between scenarios:\n{}", account.output);
        let tally = &mut *self.tally();
        tally.run += reached - std::mem::replace(&mut numbers.start, reached);
        for (number, flaw) in account.flaws {
            let possible = flaw.cause.kind != FailureKind::Setup;
            ensure!(possible, "scenario {number} failed {}: {}", flaw.expected, flaw.actual);
            tally.backlog.add(flaw.cause, number);
        }
        Ok(())
    }

    /// Shrinks a failure and files it. Gives the time that this spent waiting for the compiler.
    fn examine(&self, cause: Cause, number: u64) -> Result<Duration> {
        let scenario = self.shrink(&cause, number)?;
        // In a process of its own, since a batch may have left state behind.
        let mut account = self.perform(Work::Replay(scenario.clone(), Ending::AsWritten))?;
        let origin = format!("scenario {number} of --seed {}", self.options.seed);
        let mut building = Duration::ZERO;
        let (flaw, verdict) = match account.flaws.drain(..).next() {
            None => {
                let expected = "a client does not depend on the clients before it".into();
                let actual = "it failed in a batch, and passes alone".into();
                let why = "the library may keep state in static variables";
                (Flaw { cause, expected, actual }, Verdict::Unexplained(why))
            }
            Some((_, flaw)) => {
                let verdict = self.attribution.judge(&scenario, &flaw.cause, &mut building)?;
                (flaw, verdict)
            }
        };
        let example = Example { scenario, flaw, account, origin };
        let news = self.tally().groups.add(example, verdict)?;
        news.into_iter().for_each(|news| self.say_at_this_time(&news));
        Ok(building)
    }

    fn shrink(&self, cause: &Cause, number: u64) -> Result<Scenario> {
        let (seed, began, mut verdicts) = (self.options.seed, Instant::now(), Vec::new());
        loop {
            let work =
                Work::Shrink { seed, number, cause: cause.clone(), verdicts: verdicts.clone() };
            let account = self.perform(work)?;
            verdicts.extend(account.verdicts);
            match account.flaws.last() {
                Some((_, fatal)) if began.elapsed() < LONGEST_SHRINKING => {
                    verdicts.push(fatal.cause.is_within(cause));
                }
                _ => return account.shrunk.context("a process ended before it began to shrink"),
            }
        }
    }

    fn report_progress(&self) {
        let tally = &mut *self.tally();
        if self.began.elapsed() >= PROGRESS_PERIOD * (tally.reports + 1) {
            tally.reports = self.began.elapsed().div_duration_f64(PROGRESS_PERIOD) as u32;
            self.say_at_this_time(&self.progress(tally));
        }
    }

    fn say_at_this_time(&self, text: &str) {
        self.options.say(format!("{:>5} s  {text}", self.began.elapsed().as_secs()));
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
