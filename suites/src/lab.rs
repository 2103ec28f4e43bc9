//! One subject's builds and workers. It finds out what the subject can do, and runs cases on it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use conform_harness::Capability;
use conform_harness::points::{Keep, Trace};
use conform_runner::{Failure, FailureKind};
use conform_sandbox::Workers;
use pubsub_sys::{Built, Recipe, Toolchain};

use crate::registry::{Case, Listed};
use crate::worker::{Job, Target, Task, Trial};

/// The defines that a build has beyond the subject's own.
type Variant = &'static [&'static str];
const AS_NAMED: Variant = &[];
/// The finding that is about the suite, and so can never be a library's to excuse.
const SELF_CHECK: &str = "F-12";

/// Values that are worked out once, by whichever thread asks first.
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().expect("no panic under this lock").entry(key).or_default().clone();
        cell.get_or_init(work_out).clone()
    }
}

pub struct Lab {
    /// `None` for rumqttc.
    cpp: Option<(Toolchain, Recipe)>,
    pub workers: Workers,
    builds: Memo<Variant, Result<Arc<Built>, String>>,
    mentions: Memo<&'static str, bool>,
    probes: Memo<(Variant, Capability), bool>,
}

/// What a case finds before it runs.
pub struct Fit {
    variant: Variant,
    /// The capabilities that it needs and the subject lacks.
    pub missing: Vec<&'static str>,
    /// The compiler's words, if the build that would have had them failed.
    pub build_error: Option<String>,
}

impl Lab {
    pub fn new(recipe: Option<Recipe>) -> Result<Self> {
        let cpp = recipe.map(|recipe| anyhow::Ok((Toolchain::detect()?, recipe))).transpose()?;
        let env = cpp
            .as_ref()
            .map(|(toolchain, recipe)| toolchain.worker_env(recipe.sanitize))
            .transpose()?;
        let workers = Workers::new(env.unwrap_or_default());
        Ok(Self { cpp, workers, builds: Memo::new(), mentions: Memo::new(), probes: Memo::new() })
    }

    pub fn compiler(&self) -> Option<String> {
        self.cpp.as_ref().map(|(toolchain, _)| toolchain.describe())
    }

    /// Builds and loads the subject as it was named. Nothing can run if this fails.
    pub fn ready(&self) -> Result<Target> {
        let target = self.target(AS_NAMED).map_err(|words| anyhow!(words))?;
        self.trace(&target, Trial::Probe(Capability::SetStream), Keep::Failures)?;
        Ok(target)
    }

    /// Starts on a build that a case is likely to want. Its error, if any, is that case's to report.
    pub fn anticipate(&self, capability: Capability) {
        if let Some((_, variant)) = capability.switch() {
            self.built(variant);
        }
    }

    fn built(&self, variant: Variant) -> Option<Result<Arc<Built>, String>> {
        let (toolchain, recipe) = self.cpp.as_ref()?;
        Some(self.builds.get(variant, || {
            let defines =
                recipe.defines.iter().cloned().chain(variant.iter().map(ToString::to_string));
            // A variant is nearly the same code again, for a few cases, and every edit pays for it.
            let check_dynamic_types = variant == AS_NAMED;
            let recipe =
                Recipe { defines: defines.collect(), check_dynamic_types, ..recipe.clone() };
            toolchain.build(&recipe).map(Arc::new).map_err(|error| format!("{error:#}"))
        }))
    }

    fn target(&self, variant: Variant) -> Result<Target, String> {
        self.built(variant)
            .map_or(Ok(Target::Rumqttc), |built| Ok(Target::Library(built?.path.clone())))
    }

    /// Whether the subject has this capability as it was named.
    pub fn offers(&self, capability: Capability) -> bool {
        self.has(AS_NAMED, capability)
    }

    fn has(&self, variant: Variant, capability: Capability) -> bool {
        self.probes.get((variant, capability), || {
            let probe = |target| self.trace(&target, Trial::Probe(capability), Keep::Failures).ok();
            // A leak says nothing about what the library offers.
            let passed =
                |trace: Trace| {
                    trace.observation.failures.iter().all(|failure| {
                        failure.kind == FailureKind::Memory && failure.output.is_empty()
                    })
                };
            self.target(variant).ok().and_then(probe).is_some_and(passed)
        })
    }

    /// The build that would give the subject a capability which it lacks as it was named.
    fn variant_for(&self, capability: Capability) -> Option<Variant> {
        let (switch, variant) = capability.switch().filter(|_| !self.has(AS_NAMED, capability))?;
        let built = self.built(AS_NAMED)?.ok()?;
        self.mentions.get(switch, || built.mentions(switch)).then_some(variant)
    }

    pub fn fit(&self, case: &Case) -> Fit {
        let variant =
            case.needs.iter().find_map(|need| self.variant_for(*need)).unwrap_or(AS_NAMED);
        let build_error = self.target(variant).err();
        // With no such build, only what it was to switch on is missing.
        let variant = if build_error.is_some() { AS_NAMED } else { variant };
        let missing = case.needs.iter().filter(|need| !self.has(variant, **need));
        Fit { variant, missing: missing.map(|need| need.name()).collect(), build_error }
    }

    /// Runs a trial at every point, in as many processes as its crashes make necessary.
    pub fn trace(&self, target: &Target, trial: Trial, keep: Keep) -> Result<Trace> {
        let (mut trace, mut next) = (Trace::default(), Some(Vec::new()));
        while let Some(start) = next {
            let task = Task::Points { trial: trial.clone(), start, keep };
            next = trace.absorb(self.workers.run(&Job { target: target.clone(), task })?);
        }
        Ok(trace)
    }

    pub fn run(&self, listed: &Listed, fit: &Fit, keep: Keep) -> Trace {
        let target = self.target(fit.variant).map_err(|words| anyhow!(words));
        let trace = target.and_then(|target| self.trace(&target, Trial::Case(listed.index), keep));
        let mut trace = trace.unwrap_or_else(|error| {
            let mut trace = Trace::default();
            trace
                .observation
                .failures
                .push(harness_failure("a worker runs the case", format!("{error:#}")));
            trace
        });
        let failures = &mut trace.observation.failures;
        match listed.case.caught {
            Some(kind) if failures.len() == 1 && failures[0].kind == kind => failures.clear(),
            Some(_) if failures.is_empty() => {
                failures.push(harness_failure("the fault is caught", "it is not".into()))
            }
            _ => {}
        }
        if listed.case.finding == Some(SELF_CHECK) {
            failures.iter_mut().for_each(|failure| failure.kind = FailureKind::Harness);
        }
        trace
    }
}

fn harness_failure(expected: &str, actual: String) -> Failure {
    let (point, output) = Default::default();
    Failure {
        kind: FailureKind::Harness,
        point,
        expected: expected.into(),
        actual,
        statement: None,
        output,
    }
}

/// Does the work for each item on this many threads, and gives the results in the items' order.
pub fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let queue = Mutex::new(items.iter().zip(&results));
    let next = || queue.lock().expect("no panic under this lock").next();
    std::thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                std::iter::from_fn(next).for_each(|(item, result)| _ = result.set(work(item)))
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
