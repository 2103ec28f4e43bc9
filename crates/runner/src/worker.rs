//! What the runner asks of a worker, and the worker's side of it.

use std::collections::HashMap;
use std::path::PathBuf;

use conform_explore::generate;
use conform_harness::subject::Factory;
use conform_harness::sweep::Sweep;
use conform_harness::{
    Body, Capability, Habit, Instruction, Outcome, Scenario, Step, Test, control, play,
};
use mock_transport::Stimulus;
use serde::{Deserialize, Serialize};

use crate::program::Program;

/// The body of a test, as a worker is told of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Task {
    /// By its name in the catalogue.
    Case(String),
    Scenario(Scenario),
    Probe(Capability),
    /// A point to each habit.
    Habits,
    Control,
    /// Scenarios of a seed's sequence, a point to each.
    Search {
        seed: u64,
        first: u64,
        count: usize,
        /// A client that lacks this capability would fail for no fault of its own when the clock wraps.
        has_wide_clock: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    /// The place of the subject's kind in the program.
    pub kind: usize,
    pub build: PathBuf,
    pub task: Task,
    pub sweep: Sweep,
}

/// Never returns in a worker.
pub fn serve_if_asked(program: &Program) {
    if !conform_sandbox::is_worker() {
        return;
    }
    let mut loaded = HashMap::<_, Factory>::new();
    let prepare = |Job { kind, build, .. }: &Job| {
        let key = (*kind, build.clone());
        if !loaded.contains_key(&key) {
            // SAFETY: a worker is there to be corrupted, and the runner checks what it sends back.
            loaded.insert(key.clone(), unsafe { (program.kinds[*kind].load)(build) }?);
        }
        Ok(loaded[&key].clone())
    };
    let run = |job: Job, factory: Factory, journal| {
        job.sweep.run(&factory, &|t| perform(program, &job.task, t), journal)
    };
    // SAFETY: `Program::main` comes first in its process, and neither closure starts a thread.
    unsafe { conform_sandbox::serve(prepare, run) }
}

fn perform(program: &Program, task: &Task, t: &Test) -> Outcome {
    match task {
        Task::Case(name) => match &program
            .catalog
            .cases
            .iter()
            .find(|case| case.name == *name)
            .expect("a known case")
            .body
        {
            Body::Function(function) => function(t),
            Body::Scenario(scenario) => play(t, scenario),
            Body::Habits => unreachable!("the runner judges it"),
        },
        Task::Habits => Habit::NAMED[t.each_number(Habit::NAMED.len())].1.probe(t),
        Task::Control => control(t),
        Task::Scenario(scenario) => play(t, scenario),
        Task::Probe(capability) => capability.probe(t),
        Task::Search { seed, first, count, has_wide_clock } => {
            let number = first + t.each_number(*count) as u64;
            let mut scenario = generate(*seed, number, t.defaults(), &|call| t.offers(call));
            scenario.0.retain(|line| {
                *has_wide_clock
                    || !matches!(line, Instruction::Do(Step::Network(Stimulus::ClockWrapsIn(_))))
            });
            play(t, &scenario)
        }
    }
}
