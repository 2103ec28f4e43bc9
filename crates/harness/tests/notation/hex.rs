use rstest::rstest;

use crate::{error, parsed};

#[rstest]
#[case::spaced("30 0a 00 03 61 2f 62 68 65 6c 6c 6f")]
#[case::stream("300A0003612F6268656C6C6F")]
#[case::groups("300a 0003  612f 6268 656c 6c6f")]
#[case::prefixed("0x30, 0x0A, 0x0,0x3, 0X61 0x2f 0x62 0x68 0x65 0x6c 0x6c 0x6f")]
#[case::prefixed_once("0x300a0003612f6268656c6c6f")]
#[case::prefixed_and_joined("0x300x0a0x000x030x610x2f0x620x680x650x6c0x6c0x6f")]
#[case::colons("30:0a:00:03:61:2f:62:68:65:6c:6c:6f")]
#[case::dashes("30-0A-00-03-61-2F-62-68-65-6C-6C-6F")]
#[case::escapes(r"\x30\x0a\x00\x03\x61\x2f\x62\x68\x65\x6c\x6c\x6f")]
#[case::escaped_string("\"\\x30\\x0a\\x00\\x03\\x61\\x2f\" \\\n\"\\x62\\x68\\x65\\x6c\\x6c\\x6f\"")]
#[case::python(r"b'0\n\x00\x03a/bhello'")]
#[case::unpadded("30 A 0 3 61 2F 62 68 65 6C 6C 6F")]
#[case::with_text(r#"30 0a 00 03 "a/b" "he" 6c*2 6f"#)]
#[case::bracketed("[30 0a 00 03 61 2f 62 68 65 6c 6c 6f]")]
#[case::lines("30 0a # header\n\n  00 03 61 2f 62\n68 65 6c 6c 6f")]
#[case::serial_monitor("\n09:41:07.250 -> 30 A 0 3 61 2F\n09:41:07.283 -> 62 68 65 6C 6C 6F")]
#[case::c_array("byte publish[] = {0x30,0xa,0,3,0x61,0x2f,0x62,0x68,0x65,0x6c,0x6c,0x6f};")]
#[case::wireshark_c_array(
    "\n/* Frame (12 bytes) */\nstatic const unsigned char pkt4[12] = {\n\
     0x30, 0x0a, 0x00, 0x03, 0x61, 0x2f, 0x62, 0x68, /* 0...a/bh */\n\
     0x65, 0x6c, 0x6c, 0x6f // ello\n};"
)]
#[case::wireshark("\n0000   30 0a 00 03 61 2f 62 68 65 6c 6c 6f               0...a/bhello")]
#[case::wireshark_without_text("0000   30 0a 00 03 61 2f 62 68\n0008   65 6c 6c 6f")]
#[case::follow_stream("\n    00000004  30 0a 00 03 61 2f 62 68  65 6c 6c 6f     0...a/bh ello")]
#[case::hexdump("\n00000000  30 0a 00 03 61 2f 62 68  65 6c 6c 6f  |0...a/bhello|\n0000000c")]
#[case::xxd("\n00000000: 300a 0003 612f 6268  0...a/bh\n00000008: 656c 6c6f            ello")]
#[case::od("\n000000 30 0a 00 03 61 2f 62 68 65 6c 6c 6f  >0...a/bhello<\n00000c")]
#[case::tcpdump("\n\t0x0030:  300a 0003 612f 6268 656c 6c6f  0...a/bhello")]
#[case::xxd_include(
    "\nunsigned char a_bin[] = {\n  0x30, 0x0a, 0x00, 0x03, 0x61, 0x2f, 0x62, 0x68, 0x65, 0x6c, 0x6c, 0x6f\n\
     };\nunsigned int a_bin_len = 12;"
)]
#[case::short_xxd_includes(
    "\nunsigned char A[] = {\n  0x30, 0x0a, 0x00, 0x03\n};\nunsigned int A_LEN = 4;\n\
     unsigned char b[] = {\n  0x61, 0x2f, 0x62, 0x68, 0x65, 0x6c, 0x6c, 0x6f\n};\nunsigned int b_len = 8;"
)]
fn every_spelling_gives_the_same_bytes(#[case] bytes: &str) {
    let plain = "rx 30 0a 00 03 61 2f 62 68 65 6c 6c 6f\nloop\n";
    assert_eq!(parsed(&format!("rx {bytes}\nloop")).to_string(), plain);
}

#[rstest]
#[case::text_like_hex("0000   61 62 63 64      abcd", "61 62 63 64")]
#[case::text_like_one_byte("0000   33 30      30", "33 30")]
#[case::text_like_a_comment("0000   23 22 20 7c   #\" |  # note", "23 22 20 7c")]
#[case::space_as_a_dot("0000   20 02 00 00   ....", "20 02 00 00")]
#[case::space_as_a_space("0000   20 02 00 00    ...", "20 02 00 00")]
#[case::spaces_and_dots("0000   61 20 00 20 62   a...b", "61 20 00 20 62")]
#[case::repeated_rows("0000  01 02  |..|\n*\n0006  03  |.|\n0007", "01 02 01 02 01 02 03")]
#[case::options_follow("0000  01 02  ..\nchunk=1 gap=2ms", "01 02 chunk=1 gap=2ms")]
fn a_dumps_text_column_is_never_bytes(#[case] dump: &str, #[case] bytes: &str) {
    assert_eq!(parsed(&format!("rx {dump}")).to_string(), format!("rx {bytes}\n"));
}

#[rstest]
#[case("rx 30A03612F", "1:4: `30A03612F` has an odd number of digits")]
#[case("rx 30 A 612F", "1:7: single digits beside longer words")]
#[case("rx {48, 10, 0, 3}", "1:5: among brackets or 0x, this number could be decimal")]
#[case("rx 0x30, 10", "1:10: among brackets or 0x")]
#[case("rx {0x30, 10, 0x00, ab}", "1:11: among brackets or 0x")]
#[case("rx \"30 0a\"", "1:4: this could be text or hex")]
#[case("rx 3005 00 01 61", "1:4: this word could be bytes or a dump's offset")]
#[case("rx 0000000 0a30 0300", "1:4: these zeros could be bytes or a dump's offset")]
#[case("rx 0000 33 30 30", "1:15: this could be a byte or the row's text column")]
#[case("rx 0000  30 0a  0.\n0010  00  .", "2:1: this row starts at 0x10")]
#[case("rx 0000  30 0a  0.\n00 03", "2:1: expected the offset of the dump's next row")]
#[case("rx 0000  30 0a  xy", "1:17: expected a byte, or a text column that matches")]
#[case("rx 0000  30 0a  0.\n*", "2:1: `*` needs the offset")]
#[case("rx 30 0g", "1:7: expected hex bytes, not `0g`")]
#[case("rx 30 ??", "1:7: expected hex bytes")]
#[case("rx 30 /* 0a", "1:7: this comment has no `*/`")]
#[case(
    "rx 0000  00 00 00 00 00 00 00 00 00 00 00 00 08 00 45 00\n0010  00 00 00 00 00 00 40 06",
    "1:4: this is a whole Ethernet frame"
)]
#[case("rx 12:34:56 30 0a", "1:4: this could be a log's time")]
#[case("rx\n[12:34:56] d0 00", "2:1: this could be a log's time")]
#[case("rx [12:34:56]d0:00", "1:4: this could be a log's time")]
#[case("rx 9:34:56: d0:00", "1:4: this could be a log's time")]
#[case("rx 2024-01-05 12:34:56,78 d0 00", "1:15: this could be a log's time")]
#[case("rx [123456] d0 00", "1:4: this could be a log's time")]
#[case("rx 12:34:56\nd0 00", "1:4: this could be a log's time")]
#[case("rx 0a30 0300 2f61 6862 6c65 6f6c", "1:4: these words look like those of od -x")]
#[case("rx 0330 0100 0061", "1:4: these words look like those of od -x")]
#[case("rx 03000a30 68622f61 6f6c6c65", "1:4: these words look like those of od -x")]
#[case("rx 000010 0a30 0300", "1:4: these words look like those of od -x")]
#[case("rx\n0x0030:  9c1e 44f2 d000", "2:1: these rows are from the middle of a frame")]
#[case("rx 0030  01 f5 9c 1e 00 00 d0 00  ........", "1:4: these rows are from the middle")]
#[case("rx byte a[] = {0xd0};\nunsigned int a_len = 2;", "2:22: this is not the length")]
fn what_is_ambiguous_is_refused(#[case] text: &str, #[case] start: &str) {
    let error = error(text);
    assert!(error.starts_with(start), "{error}");
}

const IPV4: &str = "4500002a1c46400040060000c0000201c0000202";
const IPV6: &str =
    "600a1b2c0016064020010db800000000000000000000000120010db8000000000000000000000002";
const SEGMENT: &str = "075bc3500000000100000001501801f500000000d000";

#[rstest]
#[case("", IPV4, "IP packet")]
#[case("", IPV6, "IP packet")]
#[case("", "", "TCP segment")]
#[case("0200000000010200000000020800", IPV4, "Ethernet frame")]
#[case("02000000000102000000000286dd", IPV6, "Ethernet frame")]
#[case("020000000001020000000002810000050800", IPV4, "Ethernet frame")]
#[case("00000304000600000000000000000800", IPV4, "Linux cooked frame")]
#[case("0800000000000001030400060000000000000000", IPV4, "Linux cooked frame")]
#[case("1e000000", IPV6, "loopback frame")]
fn headers_are_refused_in_any_spelling(#[case] link: &str, #[case] ip: &str, #[case] what: &str) {
    let stream = [link, ip, SEGMENT].concat();
    let groups =
        |width| stream.as_bytes().chunks(width).map(|group| str::from_utf8(group).unwrap());
    let row =
        |(index, row): (usize, &[&str])| format!("\n\t{:#06x}:  {}", index * 16, row.join(" "));
    let tcpdump: String = groups(4).collect::<Vec<_>>().chunks(8).enumerate().map(row).collect();
    let escaped: String = groups(2).flat_map(|byte| ["\\x", byte]).collect();
    for spelling in [&stream, &tcpdump, &escaped] {
        let error = error(format!("rx {spelling}"));
        assert!(error.contains(&format!("this is a whole {what}")), "{error}");
    }
}

#[rstest]
#[case("10:02:00", "10 02 00")]
#[case("10:02:00 after=1ms", "10 02 00 after=1ms")]
#[case("20:02:00:00 30:01", "20 02 00 00 30 01")]
#[case("20:02:00\n00:d0:00", "20 02 00 00 d0 00")]
#[case("d0 00 # at 12:34:56 today", "d0 00")]
#[case("6162 6364", "61 62 63 64")]
#[case("2002 0000", "20 02 00 00")]
#[case("62 02 00 01 40 02 06 01", "62 02 00 01 40 02 06 01")]
fn bytes_that_only_resemble_something_else_are_read(#[case] text: &str, #[case] bytes: &str) {
    assert_eq!(parsed(&format!("rx {text}")).to_string(), format!("rx {bytes}\n"));
}
