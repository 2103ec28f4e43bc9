use std::collections::BTreeSet;

use client_api::{Call, Settings};
use conform_explore::generate;
use conform_harness::{Scenario, Step};
use mock_transport::Stimulus;

const SETTINGS: Settings = Settings {
    buffer: 256,
    keep_alive: 15,
    socket_timeout: 15,
    transfer_limit: None,
    board: client_api::Board::Host,
};

/// For a client that offers everything.
pub fn generated(seed: u64, number: u64) -> Scenario {
    generate(seed, number, SETTINGS, &|_| true)
}

fn steps(buffer: usize, offers: fn(&Call) -> bool) -> Vec<Step> {
    let scenarios: Vec<_> = (0..3000)
        .map(|number| generate(1, number, Settings { buffer, ..SETTINGS }, &offers))
        .collect();
    scenarios.iter().flat_map(|scenario| scenario.steps().cloned()).collect()
}

#[test]
fn a_seed_gives_one_sequence_and_another_seed_another() {
    let sequence = |seed| -> BTreeSet<_> {
        (0..200).map(|number| generated(seed, number).to_string()).collect()
    };
    assert_eq!(sequence(7), sequence(7));
    assert!(sequence(7).intersection(&sequence(8)).count() < 10);
}

#[test]
fn only_offered_calls_are_made() {
    let offers = |call: &Call| matches!(call, Call::Connect(_) | Call::Loop);
    for step in steps(256, offers) {
        assert!(!matches!(&step, Step::Call(call) if !offers(call)), "{step}");
    }
}

#[test]
fn packets_meet_the_edge_of_the_subjects_own_buffer() {
    let sent = |step| match step {
        Step::Network(Stimulus::Send(bytes, _)) => Some(bytes.len()),
        _ => None,
    };
    let steps = steps(777, |_| true);
    let sizes: BTreeSet<_> = steps.into_iter().filter_map(sent).collect();
    assert!(sizes.is_superset(&[776, 777, 778].into()));
}
