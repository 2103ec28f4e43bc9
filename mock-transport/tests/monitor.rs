//! A violating stream for each of the monitor's rules, and streams that only look like one.

use mock_transport::Monitor;
use mock_transport::packet::{field, frame, hex};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;

const CLEAN: &str = "10 0e 00 04 4d 51 54 54 04 02 00 0f 00 02 6e 31";
const RESUMING: &str = "10 0e 00 04 4d 51 54 54 04 00 00 0f 00 02 6e 31";

/// Runs `;`-separated packets, those from the broker marked `<`, a byte at a time.
fn rule_broken(conversation: &str) -> Option<&'static str> {
    let mut monitor = Monitor::default();
    conversation.split(';').find_map(|packet| match packet.trim().strip_prefix('<') {
        Some(inbound) => {
            monitor.broker_sent(&hex(inbound));
            None
        }
        None => hex(packet).chunks(1).find_map(|byte| Some(monitor.client_wrote(byte).err()?.rule)),
    })
}

#[rstest]
#[case("c0 00", "MQTT-3.1.0-1")]
#[case("11", "MQTT-2.2.2-1")]
#[case("10 0c 00 04 4d 51 54 55 04 02 00 0f 00 00", "MQTT-3.1.2-1")]
#[case("10 0c 00 04 4d 51 54 54 03 02 00 0f 00 00", "MQTT-3.1.2-2")]
#[case("10 0a 00 04 4d 51 54 54 04 02 00 0f", "MQTT-3.1.3-3")]
#[case("10 08 00 04 4d 51 54 54 04 02", "MQTT-3.1.4-1")]
fn catches_a_bad_opening(#[case] stream: &str, #[case] rule: &str) {
    assert_eq!(rule_broken(stream), Some(rule));
}

#[rstest]
#[case(0x03, &[&b"n"[..]], "MQTT-3.1.2-3")]
#[case(0x06, &[&b"n"[..], b"w"], "MQTT-3.1.2-9")]
#[case(0x0a, &[&b"n"[..]], "MQTT-3.1.2-13")]
#[case(0x1e, &[&b"n"[..], b"w", b"m"], "MQTT-3.1.2-14")]
#[case(0x22, &[&b"n"[..]], "MQTT-3.1.2-15")]
#[case(0x82, &[&b"n"[..]], "MQTT-3.1.2-19")]
#[case(0xc2, &[&b"n"[..], b"u"], "MQTT-3.1.2-21")]
#[case(0x42, &[&b"n"[..], b"p"], "MQTT-3.1.2-22")]
#[case(0x02, &[&b"\xff"[..]], "MQTT-3.1.3-4")]
#[case(0x00, &[&b""[..]], "MQTT-3.1.3-7")]
#[case(0x06, &[&b"n"[..], b"\xc0\x80", b"m"], "MQTT-3.1.3-10")]
#[case(0x82, &[&b"n"[..], b"\xed\xa0\x80"], "MQTT-3.1.3-11")]
#[case(0x02, &[&b"n"[..], b"u"], "MQTT-3.1.4-1")]
#[case(0x06, &[&b"n"[..], b"w/#", b"m"], "MQTT-4.7.1-1")]
#[case(0x06, &[&b"n"[..], b"", b"m"], "MQTT-4.7.3-1")]
fn catches_a_bad_connect(#[case] flags: u8, #[case] fields: &[&[u8]], #[case] rule: &str) {
    let start = field("MQTT").then([4, flags, 0, 15]);
    let connect = frame(0x10, fields.iter().fold(start, |body, next| body.then(field(next))));
    assert_eq!(Monitor::default().client_wrote(&connect).unwrap_err().rule, rule);
}

#[rstest]
#[case("10", "MQTT-3.1.0-2")]
#[case("e0 00; c0", "MQTT-3.14.4-2")]
#[case("d0 00", "section 2.2.1")]
#[case("f0 00", "section 2.2.1")]
#[case("30 80 80 80 80", "section 2.2.3")]
#[case("c0 01 00", "section 2.4")]
#[case("c1 00", "MQTT-2.2.2-1")]
#[case("60 02 00 01", "MQTT-3.6.1-1")]
#[case("80 06 00 01 00 01 61 00", "MQTT-3.8.1-1")]
#[case("a0 05 00 01 00 01 61", "MQTT-3.10.1-1")]
#[case("e1 00", "MQTT-3.14.1-1")]
#[case("38 03 00 01 61", "MQTT-3.3.1-2")]
#[case("36 05 00 01 61 00 01", "MQTT-3.3.1-4")]
#[case("30 03 00 02 61", "MQTT-3.3.2-1")]
#[case("30 03 00 01 2b", "MQTT-3.3.2-2")]
#[case("30 03 00 01 ff", "MQTT-1.5.3-1")]
#[case("30 03 00 01 00", "MQTT-1.5.3-2")]
#[case("30 02 00 00", "MQTT-4.7.3-1")]
#[case("32 05 00 01 61 00 00", "MQTT-2.3.1-1")]
#[case("32 03 00 01 61", "MQTT-2.3.1-1")]
#[case("82 06 00 01 00 01 ff 00", "MQTT-3.8.3-1")]
#[case("82 02 00 01", "MQTT-3.8.3-3")]
#[case("82 05 00 01 00 01 61", "MQTT-3.8.3-3")]
#[case("82 06 00 01 00 01 61 03", "MQTT-3.8.3-4")]
#[case("a2 06 00 01 00 01 61 00", "MQTT-3.10.3-1")]
#[case("a2 02 00 01", "MQTT-3.10.3-2")]
#[case("a2 07 00 01 00 03 23 2f 61", "MQTT-4.7.1-2")]
#[case("a2 06 00 01 00 02 61 2b", "MQTT-4.7.1-3")]
#[case("82 06 00 01 00 01 61 00; 32 05 00 01 61 00 01", "MQTT-2.3.1-2")]
#[case("34 05 00 01 61 00 01; <50 02 00 01; 62 02 00 01; a2 05 00 01 00 01 61", "MQTT-2.3.1-2")]
#[case("3a 05 00 01 61 00 01", "MQTT-4.3.2-1")]
#[case("3c 05 00 01 61 00 01", "MQTT-4.3.3-1")]
#[case("34 05 00 01 61 00 01; <50 02 00 01; 62 02 00 01; 3c 05 00 01 61 00 01", "MQTT-4.3.3-1")]
#[case("<32 05 00 01 61 00 07; 40 02 07 00", "MQTT-2.3.1-6")]
#[case("<32 05 00 01 61 00 07; 40 02 00 07; 40 02 00 07", "MQTT-2.3.1-6")]
#[case("<34 05 00 01 61 00 07; 40 02 00 07", "MQTT-2.3.1-6")]
#[case("34 05 00 01 61 00 01; 62 02 00 01", "MQTT-2.3.1-6")]
#[case("70 02 00 07", "MQTT-4.3.3-2")]
#[case("<32 05 00 01 61 00 09 32 05 00 01 61 00 03; 40 02 00 03; 40 02 00 09", "MQTT-4.6.0-2")]
#[case("<34 05 00 01 61 00 09 34 05 00 01 61 00 03; 50 02 00 03; 50 02 00 09", "MQTT-4.6.0-3")]
#[case(
    "34 05 00 01 61 00 01; 34 05 00 01 61 00 02; <50 02 00 02 50 02 00 01; 62 02 00 01; 62 02 00 02",
    "MQTT-4.6.0-4"
)]
fn catches_a_violation_after_connect(#[case] stream: &str, #[case] rule: &str) {
    assert_eq!(rule_broken(&format!("{CLEAN}; {stream}")), Some(rule));
}

#[rstest]
#[case::padded_length(CLEAN, "c0 80 00")]
#[case::wildcards(CLEAN, "82 0a 00 01 00 05 2b 2f 2b 2f 23 02")]
#[case::id_freed_by_its_ack(CLEAN, "32 05 00 01 61 00 01; <40 02 00 01; 32 05 00 01 61 00 01")]
#[case::retry_on_a_live_link(CLEAN, "32 05 00 01 61 00 01; 3a 05 00 01 61 00 01")]
#[case::subscribe_sent_again(CLEAN, "82 06 00 01 00 01 61 00; 82 06 00 01 00 01 61 00")]
#[case::one_id_both_ways(CLEAN, "32 05 00 01 61 00 01; <32 05 00 01 61 00 01; 40 02 00 01")]
#[case::repeated_pubrel(CLEAN, "34 05 00 01 61 00 01; <50 02 00 01; 62 02 00 01; 62 02 00 01")]
#[case::pubcomp_for_any_pubrel(CLEAN, "<62 02 00 09; 70 02 00 09")]
#[case::resumed_flows(RESUMING, "3a 05 00 01 61 00 01; 62 02 00 02")]
#[case::answer_to_a_servers_ping(CLEAN, "<c0 00; d0 00")]
fn accepts_a_legal_stream(#[case] connect: &str, #[case] stream: &str) {
    assert_eq!(rule_broken(&format!("{connect}; {stream}")), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whether_a_stream_violates_does_not_depend_on_its_chunking(
        packets in prop::collection::vec((any::<u8>(), prop::collection::vec(0..4u8, 0..6)), 0..4),
        chunk in 1..8usize,
    ) {
        let stream = packets.iter().fold(hex(CLEAN), |stream, (first, body)| stream.then(frame(*first, body)));
        let whole = Monitor::default().client_wrote(&stream).is_ok();
        let mut monitor = Monitor::default();
        prop_assert_eq!(stream.chunks(chunk).all(|piece| monitor.client_wrote(piece).is_ok()), whole);
    }
}
