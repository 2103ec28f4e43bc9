use rstest::rstest;

use crate::parsed;

#[rstest]
#[case::bom_and_crlf("\u{feff}loop\r\n\r\nstate\r\n", "loop\nstate")]
#[case::carriage_returns("loop\rstate", "loop\nstate")]
#[case::capitals(
    "PUBLISH \"A\" ABC(2) Retain=TRUE QOS=1",
    "publish \"A\" \"ab\" qos=1 retain=true"
)]
#[case::spaces("\t subscribe\u{a0} \"a\" + \"b\" * 2  qos = 1 ", "subscribe \"abb\" qos=1")]
#[case::comments("# why\nsubscribe \"a/#\"# all", "subscribe \"a/#\"")]
#[case::single_quotes("print 'say \"é\"'", r#"print "say \"\xc3\xa9\"""#)]
#[case::times(
    "wait 1.5 s\nrun 2min\nlatency 0\nrun",
    "wait 1500ms\nrun 120s\nlatency 0ms\nrun 0ms"
)]
#[case::seconds(
    "set-keep-alive 60s\nset-socket-timeout 2",
    "set-keep-alive 60\nset-socket-timeout 2"
)]
#[case::hex_numbers("write-byte 0x41", "write-byte 65")]
#[case::bare_flag("publish \"a\" null retain", "publish \"a\" null retain=true")]
#[case::timeline(
    "      0ms  rx d0 00\n      0ms  | rx d0 00   # PINGRESP\n  15001ms  loop\n  15001ms  | returns true",
    "rx d0 00\nloop"
)]
fn typing_habits_change_nothing(#[case] typed: &str, #[case] printed: &str) {
    assert_eq!(parsed(typed).to_string().trim_end(), printed);
}

/// The steps and forms that the generator never makes, and so no property covers.
#[rstest]
fn rare_forms_read_back_as_they_print(
    #[values(
        "mute",
        "quirk write-fails-with -9999",
        "quirk dial-takes 120s",
        "receive-buffer-size",
        "println -7",
        "on-message nothing",
        "on-message write $payload",
        "answer pubrel ",
        "grant 00 80",
        "begin-publish null 18446744073709551615 qos=2 retain=true",
        "publish-p \"a\" \"z\"*64 text ram qos=1 retain=false",
        "publish \"a\" \"x\" length=18446744073709551615 qos=1",
        "publish F(\"a\") String(\"x\") text",
        "second new host=\"h\" port=1 callback",
        "on-message second publish $topic $payload",
        "second-rx d0 00",
        "expect tx 82 06 ?? ?? 00 01 61 00",
        "expect tx nothing",
        "expect streamed abc(300)",
        "expect delivered \"a\" \"\"",
        "expect delivered nothing",
        "expect returns false",
        "expect returns -4",
        "expect open",
        "expect closed"
    )]
    line: &str,
) {
    let text = format!("loop\n{line}\n");
    assert_eq!(parsed(&text).to_string(), text);
}
