use client_api::Call;
use conform_explore::shrink;
use conform_harness::{Scenario, Step};
use mock_transport::Stimulus;

use crate::parsed;

/// A connect, then a packet of 40 bytes or more, then a wait of more than 2.5 s.
fn fails(scenario: &Scenario) -> bool {
    let mut steps = scenario.steps();
    steps.any(|step| matches!(step, Step::Call(Call::Connect(_))))
        && steps.any(
            |step| matches!(step, Step::Network(Stimulus::Send(bytes, _)) if bytes.len() >= 40),
        )
        && steps.any(|step| matches!(step, Step::Wait(2501..)))
}

const LONG: &str = r#"
    set-buffer-size 64
    connect "someone" user="u" password="p" clean=false
    subscribe "a/b"
    rx d0 00 30 67 00 01 61 abc(100) chunk=3 gap=1ms
    run 1s
    wait 60s
    disconnect"#;

#[test]
fn only_what_the_failure_needs_is_left() {
    let shrunk = shrink(parsed(LONG), fails);
    assert_eq!(shrunk.to_string(), "connect \"n1\"\nrx 30 26 00 01 61 abc(35)\nwait 3s\n");
}

#[test]
fn the_same_verdicts_give_the_same_result() {
    let mut verdicts = Vec::new();
    let first = shrink(parsed(LONG), |candidate| {
        verdicts.push(fails(candidate));
        fails(candidate)
    });
    let mut verdicts = verdicts.into_iter();
    assert_eq!(shrink(parsed(LONG), |_| verdicts.next().unwrap()), first);
}
