//! What pubsub-conform tests: its cases, its findings and its kinds of subject.

#![forbid(unsafe_code)]

mod cases;
mod findings;
mod registry;

pub use conform_runner::Origin;
use conform_runner::Program;
pub use conform_subjects::pubsubclient::defect_define;
use conform_subjects::{pubsubclient, rumqttc};

pub fn program() -> Program {
    let kinds = vec![pubsubclient::KIND, rumqttc::KIND];
    Program {
        about: "Tests PubSubClient, or a fork, against MQTT 3.1.1 and the family's known defects.\n\
                With no --library it tests `sample`: the bundled reference client, with four defects put in.",
        library_variable: "PUBSUBCLIENT_DIR",
        interop_companion: "rumqttc",
        defect_define,
        catalog: conform_harness::Catalog {
            findings: findings::all(),
            cases: registry::cases(),
            built_in: kinds.iter().flat_map(|kind| kind.built_in).copied().collect(),
            upstream: "pubsubclient",
        },
        kinds,
    }
}
