use std::collections::BTreeSet;

use conform_explore::generate;
use conform_harness::{Adapter, Step};
use mock_transport::Stimulus;
use pubsub_sys::{Call, Defaults};

/// Says what it offers, and is never called.
pub struct Catalogue {
    pub buffer: usize,
    pub offers: fn(&Call) -> bool,
}

pub const EVERYTHING: Catalogue = Catalogue { buffer: 256, offers: |_| true };

impl Adapter for Catalogue {
    fn call(&self, _: &Call) -> Result<i64, String> {
        Err("generating makes no call".into())
    }

    fn offers(&self, call: &Call) -> bool {
        (self.offers)(call)
    }

    fn defaults(&self) -> Defaults {
        Defaults { buffer: self.buffer, keep_alive: 15, socket_timeout: 15, transfer_limit: None }
    }
}

fn steps(subject: &Catalogue) -> Vec<Step> {
    let scenarios: Vec<_> = (0..3000).map(|number| generate(1, number, subject)).collect();
    scenarios.iter().flat_map(|scenario| scenario.steps().cloned()).collect()
}

#[test]
fn a_seed_gives_one_sequence_and_another_seed_another() {
    let sequence = |seed| -> BTreeSet<_> {
        (0..200).map(|number| generate(seed, number, &EVERYTHING).to_string()).collect()
    };
    assert_eq!(sequence(7), sequence(7));
    assert!(sequence(7).intersection(&sequence(8)).count() < 10);
}

#[test]
fn only_offered_calls_are_made() {
    let offers = |call: &Call| matches!(call, Call::Connect(_) | Call::Loop);
    for step in steps(&Catalogue { buffer: 256, offers }) {
        assert!(!matches!(&step, Step::Call(call) if !offers(call)), "{step}");
    }
}

#[test]
fn packets_meet_the_edge_of_the_subjects_own_buffer() {
    let sent = |step| match step {
        Step::Network(Stimulus::Send(bytes, _)) => Some(bytes.len()),
        _ => None,
    };
    let steps = steps(&Catalogue { buffer: 777, ..EVERYTHING });
    let sizes: BTreeSet<_> = steps.into_iter().filter_map(sent).collect();
    assert!(sizes.is_superset(&[776, 777, 778].into()));
}
