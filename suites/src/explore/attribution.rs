//! Whether an open finding explains a failure: its shrunk scenario must pass on the reference
//! client, and fail there with that finding's defect put back.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use conform_explore::job::Work;
use conform_explore::{Cause, Ending, Scenario};
use conform_runner::FailureKind::{self, Check, Crash, Memory, Setup};
use conform_runner::ledger::Table;
use conform_sandbox::Workers;
use pubsub_sys::{Built, Defaults, Recipe, Source, Toolchain};

use super::groups::Verdict;
use super::suspects::likeliest_first;
use crate::lab::Memo;
use crate::replay::perform;
use crate::subject::{Subject, defect_define};
use crate::worker::Target;

pub struct Attribution<'a> {
    table: &'a Table,
    /// The reference client, with the subject's buffer size and timers.
    recipe: Recipe,
    /// Apart from the subject's workers, whose forks every loaded build would slow.
    tools: OnceLock<Result<(Toolchain, Workers), String>>,
    /// By the finding that is put back.
    builds: Memo<Option<&'static str>, Result<Arc<Built>, String>>,
}

impl<'a> Attribution<'a> {
    pub fn new(subject: &'a Subject, defaults: Defaults) -> Self {
        let mut defines = vec![
            format!("MQTT_MAX_PACKET_SIZE={}", defaults.buffer),
            format!("MQTT_KEEPALIVE={}", defaults.keep_alive),
            format!("MQTT_SOCKET_TIMEOUT={}", defaults.socket_timeout),
        ];
        defines
            .extend(defaults.transfer_limit.map(|most| format!("MQTT_MAX_TRANSFER_SIZE={most}")));
        let sanitize = subject.recipe.as_ref().is_some_and(|recipe| recipe.sanitize);
        let recipe = Recipe {
            defines,
            check_dynamic_types: false,
            ..Recipe::new(Source::Bundled, sanitize)
        };
        Self { table: &subject.table, recipe, tools: OnceLock::new(), builds: Memo::new() }
    }

    /// Adds the time that it waits for the compiler to `building`.
    pub fn judge(
        &self,
        scenario: &Scenario,
        cause: &Cause,
        building: &mut Duration,
    ) -> Result<Verdict> {
        let mut suspects = likeliest_first(scenario, cause);
        suspects.retain(|finding| self.table.is_open(finding));
        if suspects.is_empty() {
            return Ok(Verdict::Unexplained("the ledger has no open finding"));
        }
        match self.failure(None, scenario, building)? {
            None => {}
            Some(Setup) => return Ok(Verdict::Unexplained("the reference client lacks a call")),
            Some(_) => return Ok(Verdict::Unexplained("the reference client fails it too")),
        }
        for finding in suspects.into_iter().filter(|finding| self.may_end_in(finding, cause.kind)) {
            if self.failure(Some(finding), scenario, building)?.is_some() {
                return Ok(Verdict::Explained(finding));
            }
        }
        Ok(Verdict::Unexplained(match cause.kind {
            Check => "no open finding makes the reference client fail it",
            _ => {
                "no open finding whose `fails` lists such an end makes the reference client fail it"
            }
        }))
    }

    /// As in the cases, a defect that ends worse than its ledger says is news. Whether a wild
    /// access is reported or crashes is chance.
    fn may_end_in(&self, finding: &str, kind: FailureKind) -> bool {
        let allows = |kind| self.table.allows(finding, kind);
        if matches!(kind, Memory | Crash) { allows(Memory) || allows(Crash) } else { allows(kind) }
    }

    /// How the reference client fails the scenario, with that defect or with none.
    fn failure(
        &self,
        defect: Option<&'static str>,
        scenario: &Scenario,
        building: &mut Duration,
    ) -> Result<Option<FailureKind>> {
        let began = Instant::now();
        let start = || {
            let toolchain = Toolchain::detect()?;
            let workers = Workers::new(toolchain.worker_env(self.recipe.sanitize)?);
            anyhow::Ok((toolchain, workers))
        };
        let tools = self.tools.get_or_init(|| start().map_err(|error| format!("{error:#}")));
        let (toolchain, workers) = tools.as_ref().map_err(|words| anyhow!("{words}"))?;
        let built = self.builds.get(defect, || {
            let mut recipe = self.recipe.clone();
            recipe.defines.extend(defect.map(defect_define));
            toolchain.build(&recipe).map(Arc::new).map_err(|error| format!("{error:#}"))
        });
        *building += began.elapsed();
        let target = Target::Library(built.map_err(|words| anyhow!(words))?.path.clone());
        // Settling would let a defect that only fails to close explain any other failure.
        let account = perform(workers, &target, Work::Replay(scenario.clone(), Ending::AsWritten))?;
        Ok(account.flaws.first().map(|(_, flaw)| flaw.cause.kind))
    }
}
