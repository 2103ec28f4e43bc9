//! What differs by board.

use std::fs;
use std::path::Path;

use client_api::Board::{self, Avr, Esp32, Host};
use conform_harness::FailureKind::{self, Check, Crash, Memory};
use conform_runner::ledger::{Blessing, Ledger, Table, Verdict};
use rstest::rstest;

use crate::bless::{blessing, changes, saved};
use crate::{CATALOG, judged, parse, ran};

const OPEN: &str = "[subjects.mine]\n\n[subjects.mine.findings]\nF-02 = { status = \"open\", fails = [\"memory\"] }\n";

fn on(path: &Path, board: Board) -> Table {
    Ledger::load(path, &CATALOG).unwrap().select(None, None, false).unwrap().on(Some(board))
}

/// Gives what follows the table's own lines.
fn bless(path: &Path, board: Board, kinds: &[FailureKind]) -> String {
    let results = [ran("length::topic", kinds), ran("length::id", kinds)];
    changes(&Ledger::load(path, &CATALOG).unwrap(), &blessing(&on(path, board), &results)).unwrap();
    fs::read_to_string(path)
        .unwrap()
        .strip_prefix(OPEN)
        .expect("the table's own lines stay")
        .trim()
        .into()
}

#[rstest]
#[case::the_same(&[Memory], "")]
#[case::another_end(&[Crash], "F-02 = { fails = [\"crash\"] }")]
#[case::a_milder_end(&[Check], "F-02 = {}")]
#[case::no_failure(&[], "F-02 = \"hardened\"")]
fn bless_writes_only_what_differs(#[case] kinds: &[FailureKind], #[case] line: &str) {
    let (_folder, path) = saved(OPEN);
    let findings = if line.is_empty() { "" } else { "\n\n[subjects.mine.boards.avr.findings]\n" };
    assert_eq!(bless(&path, Avr, kinds), format!("[subjects.mine.boards.avr]{findings}{line}"));
    assert!(judged(&on(&path, Avr), ran("length::id", kinds)).red().is_none());
    for other in [Host, Esp32] {
        assert_eq!(
            judged(&on(&path, other), ran("length::id", kinds)).red().is_none(),
            kinds == [Memory] || kinds == [Check]
        );
    }
    assert!(!bless(&path, Avr, &[Memory]).contains("F-02"));
}

#[test]
fn one_word_flips_every_board() {
    let (_folder, path) = saved(OPEN);
    bless(&path, Avr, &[Crash]);
    let passing = [ran("length::topic", &[]), ran("length::id", &[])];
    let judged_all = on(&path, Avr).judge(&CATALOG, passing.into(), true);
    assert!(judged_all[0].red().unwrap().advice.contains("mine.toml:4: "));

    fs::write(&path, fs::read_to_string(&path).unwrap().replacen("open", "hardened", 1)).unwrap();
    for board in Board::ALL {
        assert_eq!(judged(&on(&path, board), ran("length::id", &[])).verdict, Verdict::Ok);
        assert!(judged(&on(&path, board), ran("length::id", &[Crash])).red().is_some());
    }
}

#[test]
fn a_boards_deviations_replace_the_tables() {
    let (_folder, path) = saved("[subjects.mine.deviations]\n\"base::pings\" = \"Ours\"\n");
    let (table, results) = (on(&path, Avr), [ran("base::pings", &[])]);
    let blessing = Blessing { accept: Some("No"), ..blessing(&table, &results) };
    changes(&Ledger::load(&path, &CATALOG).unwrap(), &blessing).unwrap();
    let is_red = |board| judged(&on(&path, board), ran("base::pings", &[])).red().is_some();
    assert_eq!([Host, Esp32, Avr].map(is_red), [true, true, false]);
}

#[rstest]
#[case("boards.uno = {}", "unknown board `uno`")]
#[case("boards.avr.defines = []", "unknown key `defines`")]
#[case("board = ' AVR '\nboards.avr = {}", "this table's own board")]
fn refuses(#[case] body: &str, #[case] complaint: &str) {
    let error = parse(&format!("[subjects.mine]\n{body}")).unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}
