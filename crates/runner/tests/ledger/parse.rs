use std::path::Path;

use conform_runner::ledger::Ledger;
use rstest::rstest;

use crate::{CATALOG, case, parse, table};

#[rstest]
#[case::clean("[subjects.mine.findings]\nF-05 = \"open\"\n")]
#[case::windows("\u{feff}# Mine\r\n[subjects.mine.findings]\r\n\r\nF-05 = \"open\"\r\n")]
#[case::letter_case("[Subjects.Mine.Findings]\nf-05 = \"Open\"")]
#[case::spaces("[ subjects . mine . findings ]\n  \" F-05 \"\t=  ' open '  ")]
#[case::inline(
    "subjects = { mine = { findings = { F-05 = { Status = 'OPEN', fails = [' Memory'] } } } }"
)]
#[case::section("[subjects.mine.findings.F-05]\nstatus = 'open'\npasses = ['Write::Connect ']")]
fn reads_a_ledger_as_people_type_it(#[case] text: &str) {
    let table = parse(text).unwrap().select(Some("mine"), None, false).unwrap();
    assert!(table.is_open("F-05") && table.expects_failure(case("write::publish")));
    assert!(!table.is_open("F-02"));
}

#[rstest]
#[case("lack = []", "unknown key `lack`; the nearest is `lacks`")]
#[case("lacks = ['qos']", "unknown capability `qos`; the nearest is `publish-p`")]
#[case("lacks = 'publish-qos1'", "`lacks` must be a list")]
#[case("version = 2.8", "`version` must be text in quotes")]
#[case("findings = 1", "`findings` must be a table")]
#[case("findings.F-5 = 'open'", "unknown finding `F-5`; the nearest is `F-05`")]
#[case("findings.F-05 = 'opne'", "unknown status `opne`; the nearest is `open`")]
#[case("findings.F-05 = open", "in `findings.F-05 = open`")]
#[case("findings = { F-05 = 'open', f-05 = 'open' }", "`f-05` repeats `F-05` of line 2")]
#[case("findings.F-05 = { fails = [] }", "F-05 needs a `status`")]
#[case("findings.F-05 = { state = 'open' }", "the nearest is `status`")]
#[case("findings.F-05 = { status = 'open', fails = ['mem'] }", "the nearest is `memory`")]
#[case("findings.F-05 = { status = 'open', fails = ['setup'] }", "unknown kind of failure `setup`")]
#[case(
    "findings.F-05 = { status = 'open', passes = ['write::conect'] }",
    "the nearest is `write::connect`"
)]
#[case(
    "findings.F-05 = { status = 'open', passes = ['length::id'] }",
    "is a case of F-02, not of F-05"
)]
#[case(
    "deviations.'length::id' = 'why'\nfindings.F-02 = 'open'",
    "is a case of F-02, not of the baseline"
)]
#[case("deviations.'base::pings' = ' '", "needs a reason")]
#[case("deviations.'base::pings' = { fails = ['hang'] }", "needs a reason")]
#[case(r#""\u001b[2J" = 1"#, r"unknown key `\u{1b}[2J`")]
fn refuses_with_file_line_and_cause(#[case] line: &str, #[case] complaint: &str) {
    let error = parse(&format!("[subjects.mine]\n{line}\n")).unwrap_err().to_string();
    assert!(error.starts_with("conf/mine.toml:2: ") && error.contains(complaint), "{error}");
}

#[rstest]
#[case("default = 'mien'\n[subjects.mine]", ":1: unknown subject `mien`; the nearest is `mine`")]
#[case("[subjects.mine]\n[subjects.MINE]", ":2: `MINE` repeats `mine` of line 1")]
#[case(
    "\u{feff}\r\n[subjects.mine]\r\nlacks = [\r\n'publish-qos1',\r\n'x']",
    ":5: unknown capability"
)]
fn finds_the_line_anywhere(#[case] text: &str, #[case] complaint: &str) {
    let error = parse(text).unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}

#[test]
fn hardened_ignores_the_rest_of_its_line() {
    assert!(
        !table("findings.F-05 = { status = 'hardened', fails = 3, passes = ['gone'], x = 1 }")
            .is_open("F-05")
    );
}

#[test]
fn paths_are_relative_to_the_ledger() {
    let table = table("library = '../src'\nincludes = ['inc', '/opt/inc']\ndefines = ['A=1']");
    assert_eq!(table.library.unwrap(), Path::new("conf/../src"));
    assert_eq!(table.includes, [Path::new("conf/inc"), Path::new("/opt/inc")]);
    assert_eq!(table.defines, ["A=1"]);
}

#[rstest]
#[case::too_long(Some(vec![b'#'; (1 << 20) + 1]), "at most 1 MiB")]
#[case::utf16(Some(b"\xff\xfe#\0".to_vec()), "UTF-8")]
#[case::absent(None, "does not exist")]
fn refuses_a_file_that_is_no_ledger(#[case] bytes: Option<Vec<u8>>, #[case] complaint: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    if let Some(bytes) = bytes {
        std::fs::write(&path, bytes).unwrap();
    }
    let error = Ledger::load(&path, &CATALOG).unwrap_err().to_string();
    assert!(error.contains("mine.toml") && error.contains(complaint), "{error}");
}
