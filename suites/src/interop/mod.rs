//! `--interop`: runs the clients against a real mosquitto, and checks the scripted broker by it.

mod bridge;
mod exercises;
mod mosquitto;
mod peer;
mod stage;

use std::sync::Arc;

use anyhow::{Result, ensure};
use conform_harness::points::Keep;
use conform_harness::{Bench, Outcome};
use conform_sandbox::printable;
use libtest_mimic::{Completion, Failed};
use serde::{Deserialize, Serialize};

use crate::cli::Options;
use crate::explain::{evidence, field, shown};
use crate::lab::Lab;
use crate::subject::Subject;
use crate::worker::{Target, Trial};
use crate::{Colour, summary};
use exercises::EXERCISES;
use mosquitto::Mosquitto;
use stage::Stage;

/// One exercise, as a worker is told of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    /// Its place in [`EXERCISES`].
    exercise: usize,
    /// The same exercise with another client must not share its topic.
    client: usize,
    port: u16,
}

impl Visit {
    pub fn perform(&self, t: &Bench) -> Outcome {
        let name = format!("c{}e{}", self.client, self.exercise);
        Stage::perform(t, &name, self.port, EXERCISES[self.exercise].body)
    }
}

pub fn run(options: &Options, subject: &Subject) -> Result<Colour> {
    ensure!(options.libtest.test_threads != Some(0), "--test-threads must be at least 1");
    let mosquitto = Mosquitto::start()?;
    let mut labs = vec![(subject.table.id.as_str(), Arc::new(Lab::new(subject.recipe.clone())?))];
    if subject.recipe.is_some() {
        labs.push(("rumqttc", Arc::new(Lab::new(None)?)));
    }
    if !options.libtest.list {
        options.say(summary::heading(subject, &labs[0].1));
        let broker = format!("{} on 127.0.0.1:{}", mosquitto.version, mosquitto.port);
        options.say(field("broker", &broker).trim_end());
    }

    let keep = if options.libtest.show_output { Keep::All } else { Keep::Failures };
    let mut trials = Vec::new();
    for (client, (id, lab)) in labs.iter().enumerate() {
        let target = lab.ready()?;
        trials.extend(EXERCISES.iter().enumerate().map(|(exercise, listed)| {
            let visit = Visit { exercise, client, port: mosquitto.port };
            let (lab, target) = (lab.clone(), target.clone());
            let name = printable(&format!("{id}::{}", listed.name));
            libtest_mimic::Trial::ignorable_test(name, move || judge(&lab, &target, visit, keep))
        }));
    }
    let selected = trials.iter().any(|trial| !options.libtest.is_filtered_out(trial));
    ensure!(selected, "no exercise is selected; --interop --list shows them");
    Ok(Colour::red_if(libtest_mimic::run(&options.libtest, trials).has_failed()))
}

fn judge(lab: &Lab, target: &Target, visit: Visit, keep: Keep) -> Result<Completion, Failed> {
    if let Some(need) = EXERCISES[visit.exercise].needs.filter(|need| !lab.offers(*need)) {
        return Ok(Completion::ignored_with(format!("lacks {}", need.name())));
    }
    let trace = lab.trace(target, Trial::Interop(visit), keep).map_err(|why| format!("{why:#}"))?;
    if let Some(failure) = trace.observation.failures.first() {
        return Err(printable(&evidence(&trace, failure)).into());
    }
    trace.timelines.iter().for_each(|(_, timeline)| eprint!("\n{}", printable(&shown(timeline))));
    Ok(Completion::Completed)
}
