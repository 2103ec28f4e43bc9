//! One subject's builds and workers, and the one loop that runs cases on it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use conform_explore::Cause;
use conform_harness::subject::{Description, Subject, Variant};
use conform_harness::sweep::Sweep;
use conform_harness::*;
use conform_sandbox::Workers;
use mock_transport::notation::Text;
use mock_transport::wire::SPEAKS_3_1;
use mock_transport::{Entry, Event};
use rayon::prelude::*;

use crate::report::Footprint;
use crate::results::Ran;
use crate::worker::{Job, Task};

const AS_NAMED: Variant = &[];

/// Values that are worked out once, by whichever thread asks first.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().expect("no panic under this lock").entry(key).or_default().clone();
        cell.get_or_init(work_out).clone()
    }
}

pub struct Executor<'a> {
    pub description: Description,
    pub threads: rayon::ThreadPool,
    catalog: &'a Catalog,
    kind: usize,
    subject: Box<dyn Subject>,
    workers: Workers,
    builds: Memo<Variant, Result<PathBuf, String>>,
    probes: Memo<(Variant, Capability), bool>,
    variants: Memo<Capability, Option<Variant>>,
    controls: Memo<Variant, Arc<[Failure]>>,
    habits: OnceLock<Habits>,
}

impl<'a> Executor<'a> {
    /// `environment` is added to that of the workers.
    pub fn new(
        catalog: &'a Catalog,
        kind: usize,
        subject: Box<dyn Subject>,
        threads: usize,
        environment: &[(OsString, OsString)],
    ) -> Result<Self> {
        let description = subject.describe()?;
        let workers = Workers::new([&description.environment, environment].concat());
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (builds, probes, variants, controls, habits) = Default::default();
        Ok(Self {
            description,
            threads,
            catalog,
            kind,
            subject,
            workers,
            builds,
            probes,
            variants,
            controls,
            habits,
        })
    }

    /// Builds and loads the subject as it was named, and learns its habits. Nothing can run if this fails.
    pub fn ready(&self) -> Result<()> {
        if self.habits.get().is_none() {
            let mut habits = Habits::default();
            let probed = self.perform(Task::Habits, Sweep::default())?;
            ensure!(
                !probed.failures().any(|failure| failure.actual.contains(SPEAKS_3_1)),
                "the client speaks MQTT 3.1 (its CONNECT says MQIsdp), and this suite tests 3.1.1"
            );
            let skipped = probed.points.iter().map(|point| match &point.idle {
                Some((Idle::Skipped, why)) => Some(why),
                _ => None,
            });
            if let Some(why) = skipped.collect::<Option<Vec<_>>>().and_then(|mut all| all.pop()) {
                bail!("this is another API, on which no case can run: {why}");
            }
            for point in probed.points {
                point
                    .path
                    .first()
                    .zip(point.measured)
                    .into_iter()
                    .for_each(|(habit, value)| habits[Habit::NAMED[*habit].1] = value);
            }
            self.habits.get_or_init(|| habits);
        }
        Ok(())
    }

    pub fn footprint(&self) -> Footprint {
        self.subject.footprint().into()
    }

    /// Runs a task on the subject as it was named.
    pub fn perform(&self, task: Task, sweep: Sweep) -> Result<Observation> {
        self.perform_on(AS_NAMED, task, sweep)
    }

    /// Runs those of the cases that can run and that `is_wanted`, and gives a result for each, in their order.
    pub fn run<'c>(
        &self,
        cases: &[&'c Case],
        timelines: bool,
        is_wanted: impl Fn(&Ran) -> bool + Sync,
    ) -> Result<Vec<Ran<'c>>> {
        let likely =
            |case: &Case| case.needs.iter().find_map(|need| self.subject.likely_variant(*need));
        let (later, first): (Vec<_>, Vec<_>) =
            cases.iter().enumerate().partition(|(_, case)| likely(case).is_some());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                later
                    .iter()
                    .filter_map(|(_, case)| likely(case))
                    .for_each(|variant| _ = self.build(variant))
            });
            self.ready()?;
            let mut results = Vec::new();
            for group in [&first, &later] {
                // Not in the pool, whose threads take up other work while they wait for a build.
                let mut fitted: Vec<_> =
                    group.iter().map(|(index, case)| (*index, self.fit(case))).collect();
                self.threads.install(|| {
                    let runnable = fitted
                        .par_iter_mut()
                        .with_max_len(1)
                        .filter(|(_, ran)| ran.missing.is_empty() && is_wanted(ran));
                    runnable.for_each(|(_, ran)| {
                        ran.observation =
                            self.observe(ran.case, Sweep { timelines, ..Sweep::default() })
                    });
                });
                results.extend(fitted);
            }
            results.sort_by_key(|(index, _)| *index);
            Ok(results.into_iter().map(|(_, ran)| ran).collect())
        })
    }

    /// Runs each of these points again, to give it its timeline. One that does not replay red by itself gets a line that names its case.
    pub fn illustrate(
        &self,
        points: Vec<(&Case, &mut Point)>,
        is_replayed_red: impl Fn(&Point) -> bool + Sync,
    ) {
        let record = |(case, point): (&Case, &mut Point)| {
            if point.timeline.0.is_empty() {
                let sweep = Sweep {
                    start: point.path.clone(),
                    one_point: true,
                    timelines: true,
                    ..Sweep::default()
                };
                point.timeline =
                    self.observe(case, sweep).points.pop().unwrap_or_default().timeline;
            }
            if let Some(at) = point.timeline.0.last().map(|entry| entry.at)
                && !is_replayed_red(point)
            {
                let label = if point.label.is_empty() {
                    String::new()
                } else {
                    format!(" {}", Text(point.label.as_bytes()))
                };
                point
                    .timeline
                    .0
                    .push(Entry { at, event: Event::Step(format!("case {}{label}", case.name)) });
            }
        };
        self.threads.install(|| points.into_par_iter().for_each(record));
    }

    /// What the case finds before it runs.
    pub fn fit<'c>(&self, case: &'c Case) -> Ran<'c> {
        let variant = self.variant(case);
        // A build that fails is the case's failure, and shows nothing to be missing.
        let missing = case
            .needs
            .iter()
            .copied()
            .filter(|need| *need != Capability::WideClock)
            .filter(|need| self.build(variant).is_ok() && !self.has(variant, *need))
            .collect();
        let habits = self.habits.get().copied().filter(|_| matches!(case.body, Body::Habits));
        Ran { case, missing, observation: Observation::default(), habits }
    }

    fn variant(&self, case: &Case) -> Variant {
        let variant_for = |need| {
            self.variants.get(need, || {
                // No probe can tell which branch of an `#ifdef` was compiled.
                (need == Capability::Esp32Build || !self.has(AS_NAMED, need))
                    .then(|| self.subject.variant_for(need))?
            })
        };
        case.needs.iter().copied().find_map(variant_for).unwrap_or(AS_NAMED)
    }

    fn build(&self, variant: Variant) -> Result<PathBuf, String> {
        self.builds
            .get(variant, || self.subject.build(variant).map_err(|error| format!("{error:#}")))
    }

    fn has(&self, variant: Variant, capability: Capability) -> bool {
        self.probes.get((variant, capability), || {
            let probed = self.perform_on(variant, Task::Probe(capability), Sweep::default());
            // Other faults are for the cases to show.
            let lacks = |failure: &Failure| {
                failure.is_conclusive()
                    && !failure.in_tear_down
                    && (failure.symptom == Symptom::Unexpected || failure.gravity() > 1)
            };
            probed.is_ok_and(|seen| {
                !seen.failures().any(lacks) && seen.points.iter().all(|point| point.idle.is_none())
            })
        })
    }

    /// Uses as many processes as the task's crashes make necessary.
    fn perform_on(&self, variant: Variant, task: Task, sweep: Sweep) -> Result<Observation> {
        let build = self.build(variant).map_err(|words| anyhow!(words))?;
        let sweep = Sweep { habits: self.habits.get().copied().unwrap_or_default(), ..sweep };
        let (mut observation, mut job) =
            (Observation::default(), Job { kind: self.kind, build, task, sweep });
        while let Some(rest) = job.sweep.clone().absorb(self.workers.run(&job)?, &mut observation) {
            job.sweep = rest;
        }
        Ok(observation)
    }

    /// How the plainest conversation fails.
    fn control(&self, variant: Variant) -> Arc<[Failure]> {
        self.controls.get(variant, || {
            let seen = self.perform_on(variant, Task::Control, Sweep::default());
            seen.iter().flat_map(Observation::failures).cloned().collect()
        })
    }

    /// Whether a failure when the clock wraps would be the subject's own, as it was named.
    pub fn has_wide_clock(&self) -> bool {
        self.has(AS_NAMED, Capability::WideClock)
    }

    /// Why this scenario's failure does not stand, if it wraps the clock and does not.
    pub fn doubt_about_rollover(&self, scenario: &Scenario) -> Option<String> {
        let case = Case { body: Body::Scenario(scenario.clone()), ..Case::default() };
        self.narrow_variant(&case)?;
        let point =
            self.observe(&case, Sweep { one_point: true, ..Sweep::default() }).points.pop()?;
        let passes = || "it fails only with a 64-bit millis(), which no board has".to_owned();
        point.failures.is_empty().then(|| point.idle.map_or_else(passes, |(_, why)| why))
    }

    /// The 32-bit build that has the last word on this case, if there is one.
    fn narrow_variant(&self, case: &Case) -> Option<Variant> {
        case.wraps_the_clock().then(|| self.subject.variant_for(Capability::WideClock))?
    }

    /// No board has the host's 64-bit clock, so a failure when that wraps is put to a 32-bit build.
    fn observe(&self, case: &Case, sweep: Sweep) -> Observation {
        let variant = self.variant(case);
        let Some(narrow) = self.narrow_variant(case) else {
            return self.observe_on(variant, case, sweep);
        };
        // One point is run alone only when it has failed before.
        if variant != narrow && !sweep.one_point {
            let seen = self.observe_on(variant, case, sweep.clone());
            if seen.failures().all(|failure| failure.in_tear_down) {
                return seen;
            }
        }
        let Err(words) = self.build(narrow) else { return self.observe_on(narrow, case, sweep) };
        let cause = words.lines().next().unwrap_or_default();
        let why = format!("only a 32-bit build can judge this library's clock rollover: {cause}");
        Observation {
            points: vec![Point { idle: Some((Idle::Elsewhere, why)), ..Point::default() }],
        }
    }

    fn observe_on(&self, variant: Variant, case: &Case, sweep: Sweep) -> Observation {
        let finding = case.finding.and_then(|id| self.catalog.finding(id));
        if let Err(words) = self.build(variant) {
            let failure = Failure::of(
                FailureKind::Setup,
                Symptom::Unexpected,
                format!("it compiles with {}", variant.join(" ")),
                "the build fails",
            );
            return Failure { output: words, ..*failure }.into();
        }
        let is_about_the_suite = finding.is_some_and(Finding::is_about_the_suite);
        let controls = finding.is_some() && !is_about_the_suite;
        let control = if controls { self.control(variant) } else { Arc::default() };
        let task = match &case.body {
            _ if control.iter().any(|failure| !failure.in_tear_down) => Task::Control,
            Body::Function(_) => Task::Case(case.name.clone()),
            Body::Scenario(scenario) => Task::Scenario(scenario.clone()),
            Body::Habits => return Observation { points: vec![Point::default()] },
        };
        let broken = |expected, actual: &str| {
            *Failure::of(FailureKind::Harness, Symptom::Unexpected, expected, actual)
        };
        let observed = self.perform_on(variant, task, Sweep { controls, ..sweep });
        let mut observation = observed
            .unwrap_or_else(|error| broken("a worker runs the case", &format!("{error:#}")).into());
        for Point { failures, .. } in &mut observation.points {
            // What the destructor does even after the control owes nothing to this case's triggers.
            for failure in failures.iter_mut().filter(|failure| failure.in_tear_down) {
                let untriggered = |failure: &Failure| {
                    Cause::of(&Failure { triggers: Triggers::default(), ..failure.clone() })
                };
                if control.iter().any(|usual| untriggered(usual) == untriggered(failure)) {
                    failure.triggers = Triggers::default();
                }
            }
            match (case.caught, &failures[..]) {
                (Some(kind), [only]) if only.kind == kind => failures.clear(),
                (Some(_), []) => failures.push(broken("the fault is caught", "it is not")),
                _ if is_about_the_suite => {
                    failures.iter_mut().for_each(|failure| failure.kind = FailureKind::Harness);
                }
                _ => {}
            }
        }
        observation
    }
}
