use rstest::rstest;

use crate::error;

#[rstest]
#[case("loop\n  conect \"n1\"", "2:3: unknown step `conect`; the nearest is `connect`")]
#[case("publish \"é\" \"x\" retian", "1:17: unknown option `retian`; the nearest is `retain`")]
#[case("expect closd", "1:8: unknown expectation `closd`; the nearest is `closed`")]
#[case("mute pong", "1:6: unknown request `pong`; the nearest is `ping`")]
#[case("quirk hold-output", "1:7: unknown quirk `hold-output`; the nearest is `holds-output`")]
#[case("quirk read-fails-with 76", "1:23: expected a negative code")]
#[case("quirk dial-takes 121s", "1:18: expected at most 120s")]
#[case("rx 30 00 chunck=1", "1:10: unknown option `chunck`; the nearest is `chunk`")]
#[case("subscribe a/b", "1:11: expected text in straight quotes")]
#[case("subscribe “a/b”", "1:11: expected text in straight quotes")]
#[case("subscribe \"a/b", "1:11: this text has no closing quote")]
#[case(r#"subscribe "a\q""#, "1:13: expected one of the escapes")]
#[case("subscribe \"a\" qos=1 qos=0", "1:21: `qos` is given twice")]
#[case("subscribe \"a\" qos=256", "1:19: expected a number within this argument's range")]
#[case("set-buffer-size 1,024", "1:17: expected a whole number")]
#[case("wait 15", "1:8: expected a unit of time")]
#[case("wait 0.5ms", "1:6: time moves in whole milliseconds")]
#[case("loop now", "1:6: expected the end of the line, not `now`")]
#[case("rx 30 gap=1s", "1:7: `gap` is the time between chunks")]
#[case("loop\n30 00", "2:1: bytes need a step before them")]
#[case("tx c0 00", "1:1: the client's own bytes are checked with `expect tx`")]
#[case("expect tx", "1:10: expected hex bytes or `nothing`")]
#[case("connect \"a\" user=\"u\"", "1:13: give both `user` and `password`")]
#[case("connect \"a\" qos=1", "1:13: a will needs both")]
#[case("new port=1", "1:5: a server needs `port` and one of")]
#[case("set-client 2", "1:12: expected transport 0 or 1")]
#[case("publish $topic \"x\"", "1:1: $topic and $payload exist only after `on-message`")]
#[case("on-message new", "1:1: a client cannot be replaced")]
#[case("loop\nnew", "1:1: this call comes before the `new`")]
#[case("expect returns true", "1:1: `expect returns` needs a call")]
#[case("loop\n    | ... 40 lines are not shown", "2:5: this timeline leaves steps out")]
#[case("loop\n 0ms  | not shown: 9 calls", "2:7: this timeline leaves steps out")]
#[case("# nothing\n", "1:1: it has no step")]
fn an_error_gives_its_place_and_cause(#[case] text: &str, #[case] start: &str) {
    let error = error(text);
    assert!(error.starts_with(start), "{error}");
}

#[rstest]
#[case::latin_1(b"loop\n# caf\xe9", "2:6")]
#[case::utf_16(b"\xff\xfel\0o\0", "1:1")]
#[case::utf_16_without_a_mark(b"l\0o\0", "1:2")]
fn other_encodings_are_named(#[case] file: &[u8], #[case] place: &str) {
    assert_eq!(error(file), format!("{place}: this is not UTF-8 text; save the file as UTF-8"));
}

#[rstest]
#[case::file("#".repeat((1 << 20) + 1), "at most 1 MiB")]
#[case::steps("loop\n".repeat(10_001), "10001:1: a scenario may have at most 10,000 steps")]
#[case::filler("rx abc(18446744073709551615)".into(), "at most 4 MiB")]
#[case::repetition("write abc(4000)*18446744073709551615".into(), "at most 4 MiB")]
#[case::bytes_in_all("rx ff*3000000\nrx ff*3000000".into(), "2:14: a scenario's text and hex")]
#[case::repeated_rows("rx 0000  01  .\n*\nffffffff".into(), "at most 4 MiB")]
#[case::span("wait 99999999999999999999999h".into(), "at most 60 days")]
#[case::running("run 40h\nrun 40h".into(), "2:1: `run` and `gap` may add up to at most 72h")]
#[case::gaps("rx ff*4000000 chunk=1 gap=1000h".into(), "at most 72h")]
#[case::reactions("on-message reread\n".repeat(17), "17:1: the callback may do at most 16")]
#[case::timeout("set-socket-timeout 601".into(), "at most 600 seconds")]
fn input_past_a_limit_is_refused(#[case] text: String, #[case] words: &str) {
    let error = error(text);
    assert!(error.contains(words), "{error}");
}
