//! What the runner asks of a worker, and the worker's side of it.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use conform_harness::points::{self, Keep, Path};
use conform_harness::{Capability, Sketch, Subject};
use conform_sandbox::Journal;
use pubsub_sys::Library;
use serde::{Deserialize, Serialize};

use crate::registry::CASES;

/// The client that a job runs on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// A built shared object.
    Library(PathBuf),
    Rumqttc,
}

/// Something that runs on a bench.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Trial {
    /// By its place in [`CASES`].
    Case(usize),
    Probe(Capability),
    Interop(crate::interop::Visit),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Answered with [`points::Record`]s.
    Points {
        trial: Trial,
        start: Path,
        keep: Keep,
    },
    Scenarios(conform_explore::job::Work),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub target: Target,
    pub task: Task,
}

/// # Safety
/// As for [`conform_sandbox::serve`].
#[allow(unsafe_code)]
pub unsafe fn serve() -> ! {
    // Done once here, and not in every child.
    std::sync::LazyLock::force(&CASES);
    let mut loaded: HashMap<Target, Subject> = HashMap::new();
    let prepare = |job: &Job| {
        if !loaded.contains_key(&job.target) {
            loaded.insert(job.target.clone(), load(&job.target)?);
        }
        Ok(loaded[&job.target].clone())
    };
    // SAFETY: `prepare` starts no thread, and the caller answers for the rest.
    unsafe { conform_sandbox::serve(prepare, perform) }
}

fn load(target: &Target) -> Result<Subject> {
    Ok(match target {
        Target::Library(path) => Sketch::subject(Box::leak(Box::new(Library::load(path)?))),
        Target::Rumqttc => crate::rumqttc::subject(),
    })
}

fn perform(job: Job, subject: Subject, journal: Journal) {
    match job.task {
        Task::Points { trial, start, keep } => {
            let body = |bench: &_| match &trial {
                Trial::Case(index) => (CASES[*index].case.body)(bench),
                Trial::Probe(capability) => capability.probe(bench),
                Trial::Interop(visit) => visit.perform(bench),
            };
            points::run(&subject, &body, start, keep, journal);
        }
        Task::Scenarios(work) => work.perform(&subject, journal),
    }
}
