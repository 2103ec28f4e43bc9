//! What `--diff` makes of two runs of one point.

use conform_harness::{Failure, FailureKind, Point};
use conform_runner::difference::Difference;
use mock_transport::Event::{self, Returned, Sent, Step};
use mock_transport::{Entry, Timeline};
use rstest::rstest;

type Events = Vec<(u64, Event)>;

fn between(sides: [(Events, Option<Failure>); 2]) -> Option<Difference> {
    let timeline = |events: &Events| {
        Timeline(events.iter().cloned().map(|(at, event)| Entry { at, event }).collect())
    };
    let sides = sides.map(|(events, end)| Point {
        timeline: timeline(&events),
        failures: Vec::from_iter(end),
        ..Point::default()
    });
    Difference::between(sides.each_ref().map(Some))
}

fn ping(at: u64) -> (u64, Event) {
    (at, Sent(vec![0xc0, 0]))
}

fn call(result: &str) -> Events {
    vec![(0, Step("publish \"a\"".into())), (0, Returned(result.into()))]
}

fn overflow(output: &str) -> Option<Failure> {
    Some(Failure {
        kind: FailureKind::Memory,
        actual: "overflow".into(),
        output: output.into(),
        ..Failure::default()
    })
}

#[rstest]
#[case(call("true"), call("false"), "after `publish`, `returns true` becomes `returns false`")]
#[case(call("-3"), call("7"), "after `publish`, `returns N` differs")]
#[case(vec![ping(0)], vec![], "`tx PINGREQ` is gone")]
#[case(vec![], vec![ping(0)], "`tx PINGREQ` is new")]
#[case(vec![ping(5)], vec![ping(6)], "`tx PINGREQ` comes later")]
#[case::time_hides_nothing(vec![ping(5)], vec![ping(6), ping(9)], "`tx PINGREQ` is new")]
fn names_the_first_difference(#[case] old: Events, #[case] new: Events, #[case] gist: &str) {
    assert_eq!(between([(old, None), (new, None)]).unwrap().gist, gist);
}

#[test]
fn addresses_and_the_splitting_of_writes_are_no_difference() {
    let in_two = vec![(0, Sent(vec![0xc0])), (0, Sent(vec![0]))];
    assert!(between([(vec![ping(0)], overflow("0x60")), (in_two, overflow("0x70"))]).is_none());
}

#[test]
fn a_new_crash_is_shown_with_both_endings() {
    let difference = between([(vec![ping(0)], None), (vec![], overflow(""))]).unwrap();
    assert_eq!(difference.gist, "`fails (memory)` cuts the case short");
    assert_eq!(difference.fails(), [false, true]);
    assert!(difference.brief().ends_with("end  passes\n+       end  fails (memory: overflow)\n"));
}

#[test]
fn a_byte_far_into_a_packet_is_found_and_shown() {
    let sent =
        |last| vec![(0, Sent([0x30, 0x7f].into_iter().chain(0..100).chain([last]).collect()))];
    let difference = between([(sent(0xaa), None), (sent(0xbb), None)]).unwrap();
    for text in [difference.brief(), difference.full()] {
        assert!(text.contains("62 63 aa") && text.contains("62 63 bb"), "{text}");
    }
}
