//! An open finding that gets worse at one point.

use std::fs;

use conform_harness::FailureKind::{self, Check, Crash, Memory};
use conform_harness::{Idle, Point};
use conform_runner::ledger::{Ledger, Recorded, RedCause};
use conform_runner::results::Ran;
use rstest::rstest;

use crate::bless::{blessing, saved};
use crate::{CATALOG, both, failure, judged, point, ran_at};

type Ends = [(&'static str, Option<FailureKind>); 3];

const BLESSED: Ends = [("a", None), ("b", Some(Check)), ("c", Some(Memory))];

fn ending(ends: Ends) -> Ran<'static> {
    ran_at("length::topic", ends.map(|(label, kind)| point(label, both(), kind.map(failure))))
}

/// `save` is what becomes of the lock file's text.
fn cause(
    now: Ran<'static>,
    defines: &[String],
    save: fn(&str) -> String,
) -> anyhow::Result<Option<RedCause>> {
    let (_folder, path) =
        saved("[subjects.mine.findings]\nF-02 = { status = 'open', fails = ['crash'] }");
    let load = || Ledger::load(&path, &CATALOG);
    load()?.bless(&blessing(&load()?.select(None, None, false)?, &[ending(BLESSED)]), &CATALOG)?;
    let lock = path.with_extension("lock");
    fs::write(&lock, save(&fs::read_to_string(&lock)?))?;
    let mut table = load()?.select(None, None, false)?;
    table.defines = defines.to_vec();
    table.recorded = Recorded::load(&path, &table)?;
    Ok(judged(&table, now).red().map(|red| red.cause))
}

#[rstest]
#[case::the_same(BLESSED, None)]
#[case::better([("a", None), ("b", None), ("c", Some(Check))], None)]
#[case::a_crash_for_a_report([("a", None), ("b", Some(Check)), ("c", Some(Crash))], None)]
#[case::a_new_point([("z", Some(Check)), ("b", Some(Check)), ("c", Some(Memory))], None)]
#[case::a_second_point([("a", Some(Check)), ("b", Some(Check)), ("c", Some(Memory))], Some(RedCause::GotWorse))]
#[case::a_graver_end([("a", None), ("b", Some(Memory)), ("c", Some(Memory))], Some(RedCause::GotWorse))]
fn compares_each_point(#[case] ends: Ends, #[case] red: Option<RedCause>) {
    assert_eq!(cause(ending(ends), &[], str::to_owned).unwrap(), red);
    assert_eq!(
        cause(ending(ends), &[], |text| format!("\u{feff}\n{}", text.replace('\n', " \r\n")))
            .unwrap(),
        red
    );
    assert_eq!(cause(ending(ends), &["OTHER".into()], str::to_owned).unwrap(), None);
    assert_eq!(cause(ending(ends), &[], |_| String::new()).unwrap(), None);
}

#[test]
fn a_point_that_is_now_skipped_is_red() {
    let mut now = ending(BLESSED);
    now.observation
        .points
        .push(Point { idle: Some((Idle::Skipped, "no such call".into())), ..Point::default() });
    assert_eq!(cause(now, &[], str::to_owned).unwrap(), Some(RedCause::CapabilityLost));
}

#[test]
fn a_merge_conflict_in_the_file_is_an_error() {
    let error = cause(ending(BLESSED), &[], |text| format!("{text}<<<<<<< HEAD\n"))
        .unwrap_err()
        .to_string();
    assert!(error.contains("mine.lock:5: ") && error.contains("--bless"), "{error}");
}
