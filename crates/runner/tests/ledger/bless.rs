use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use conform_harness::Capability::{PublishQos1, Streaming};
use conform_harness::FailureKind::{self, Check, Crash, Harness, Memory, Setup};
use conform_runner::ledger::{Blessing, Ledger, Table};
use conform_runner::results;
use rstest::rstest;
use tempfile::TempDir;

use crate::{CATALOG, ran, ran_at};

type Ran<'a> = &'a [(&'a str, &'a [FailureKind])];

const F02_PASSES: Ran = &[("length::topic", &[]), ("length::id", &[])];
const F02_FAILS: Ran = &[("length::topic", &[Check]), ("length::id", &[Check])];

pub fn saved(text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, text).unwrap();
    (folder, path)
}

/// The ledger is read as empty, so whatever is kept of the file was read again under the lock.
fn bless(path: &Path, subject: &str, ran: Ran) -> anyhow::Result<Vec<String>> {
    let ledger = Ledger::parse("", path, &CATALOG)?;
    let results: Vec<_> = ran.iter().map(|(name, kinds)| crate::ran(name, kinds)).collect();
    changes(&ledger, &blessing(&ledger.select(Some(subject), None, true)?, &results))
}

pub fn blessing<'a>(table: &'a Table, results: &'a [results::Ran]) -> Blessing<'a> {
    Blessing { table, identity: None, results, lacks: Vec::new(), accept: None }
}

/// Those of the ledger itself.
pub fn changes(ledger: &Ledger, blessing: &Blessing) -> anyhow::Result<Vec<String>> {
    Ok(ledger
        .bless(blessing, &CATALOG)?
        .into_iter()
        .filter(|change| !change.ends_with(".lock"))
        .collect())
}

#[test]
fn creates_a_ledger() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/mine.toml");
    let ledger = Ledger::parse("", &path, &CATALOG).unwrap();
    let library = Some(&crate::identity(Some("My \"Fork\""), "1.0"));
    let mut table = ledger.select(None, library, true).unwrap();
    table.defines = vec!["A=1".to_owned()];
    let results = [
        ran("length::topic", &[Memory]),
        ran("length::id", &[]),
        ran("write::connect", &[]),
        ran("write::publish", &[]),
        results::Ran { missing: vec![Streaming], ..ran_at("write::stream", []) },
    ];
    let blessing =
        Blessing { identity: library, lacks: vec![Streaming], ..blessing(&table, &results) };
    assert_eq!(changes(&ledger, &blessing).unwrap().len(), 4);
    let expected = r#"[subjects.'my "fork"']
name = 'My "Fork"'
version = "1.0"
defines = ["A=1"]
lacks = ["streaming"]

[subjects.'my "fork"'.findings]
F-02 = { status = "open", fails = ["memory"], passes = ["length::id"] }  # A length is trusted
F-05 = "hardened"  # A short write
"#;
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    assert!(
        Ledger::load(&path, &CATALOG)
            .unwrap()
            .select(None, library, false)
            .unwrap()
            .is_open("F-02")
    );
}

#[rstest]
#[case::flips_in_place(
    "\u{feff}# Top\r\n[Subjects.Mine.findings]\r\n# Above\r\n f-02  =  'Open'   # Ours\r\nF-05 = 'open'\r\n# End\r\n",
    F02_PASSES,
    "\u{feff}# Top\r\n[Subjects.Mine.findings]\r\n# Above\r\n f-02  =  \"hardened\"   # Ours\r\nF-05 = 'open'\r\n# End\r\n"
)]
#[case::adds_a_table_last(
    "[subjects.other]\n# lacks = []",
    F02_FAILS,
    "[subjects.other]\n# lacks = []\n\n[subjects.mine]\n\n[subjects.mine.findings]\nF-02 = \"open\"  # A length is trusted\n"
)]
#[case::adds_findings_to_their_subject(
    "[subjects.mine]\n\n[subjects.other]\n",
    F02_FAILS,
    "[subjects.mine]\n\n[subjects.mine.findings]\nF-02 = \"open\"  # A length is trusted\n\n[subjects.other]\n"
)]
#[case::partial_failure(
    "[subjects.mine.findings]\nF-02 = 'hardened'\n",
    &[("length::id", &[Crash][..])],
    "[subjects.mine.findings]\nF-02 = { status = \"open\", fails = [\"crash\"], passes = [\"length::topic\"] }\n"
)]
#[case::partial_pass(
    "[subjects.mine.findings.F-02]\nstatus = \"open\" # Why\nfails = ['hang']\n",
    &[("length::id", &[][..])],
    "[subjects.mine.findings.F-02]\nstatus = \"open\" # Why\nfails = ['hang']\npasses = [\"length::id\"]\n"
)]
#[case::drops_a_kind_no_longer_seen(
    "[subjects.mine.findings]\nF-02 = { status = 'open', fails = ['hang'] }\n",
    F02_FAILS,
    "[subjects.mine.findings]\nF-02 = \"open\"\n"
)]
#[case::keeps_a_reason(
    "[subjects.mine.findings]\nF-02 = { status = 'open', fails = ['hang'], reason = 'No room' }\n",
    F02_FAILS,
    "[subjects.mine.findings]\nF-02 = { status = \"open\", reason = \"No room\" }\n"
)]
#[case::turns_a_deviation_into_its_finding(
    "[subjects.mine.findings]\n[subjects.mine.deviations]\n'length::id' = 'x'\n",
    F02_FAILS,
    "[subjects.mine.findings]\nF-02 = { status = \"open\", reason = \"x\" }  # A length is trusted\n[subjects.mine.deviations]\n"
)]
#[case::gains_a_capability(
    "[subjects.mine]\nlacks = [\n  'streaming', # One\n  'publish-qos1', # Two\n]\n",
    &[("base::qos1", &[][..])],
    "[subjects.mine]\nlacks = [\n  'streaming', # One\n]\n"
)]
#[case::mends_the_first_deviation(
    "[subjects.mine.deviations]\n# Note\n'base::pings' = 'x'\n'base::connects' = 'y'\n",
    &[("base::pings", &[][..])],
    "[subjects.mine.deviations]\n# Note\n'base::connects' = 'y'\n"
)]
#[case::mends_the_last_deviation(
    "[subjects.mine.deviations]\n'base::connects' = 'y' # Y\n# Note\n'base::pings' = 'x'\n",
    &[("base::pings", &[][..])],
    "[subjects.mine.deviations]\n'base::connects' = 'y' # Y\n# Note\n"
)]
fn edits_only_what_changed(#[case] before: &str, #[case] ran: Ran, #[case] after: &str) {
    let (_folder, path) = saved(before);
    assert!(!bless(&path, "mine", ran).unwrap().is_empty());
    assert_eq!(fs::read_to_string(&path).unwrap(), after);
}

#[rstest]
#[case::as_listed(F02_FAILS)]
#[case::baseline(&[("base::connects", &[Check][..])])]
#[case::worse_deviation(&[("base::pings", &[Crash][..])])]
#[case::set_up(&[("write::connect", &[Check, Setup][..])])]
#[case::harness(&[("length::id", &[Harness][..])])]
#[case::part_of_an_unlisted_finding(&[("write::connect", &[][..])])]
fn leaves_the_file_alone(#[case] ran: Ran) {
    let (_folder, path) =
        saved("[subjects.mine]\nfindings.F-02 = 'open'\ndeviations.'base::pings' = 'x'");
    let inode = fs::metadata(&path).unwrap().ino();
    assert_eq!(bless(&path, "mine", ran).unwrap(), [""; 0]);
    assert_eq!(fs::metadata(&path).unwrap().ino(), inode);
}

#[test]
fn a_lost_capability_is_not_excused() {
    let (_folder, path) = saved("[subjects.mine]");
    let ledger = Ledger::load(&path, &CATALOG).unwrap();
    let results = [results::Ran { missing: vec![PublishQos1], ..ran_at("base::qos1", []) }];
    assert!(
        changes(&ledger, &blessing(&ledger.select(None, None, true).unwrap(), &results))
            .unwrap()
            .is_empty()
    );
}

#[test]
fn keeps_links_and_permissions() {
    let (folder, path) = saved("");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let link = folder.path().join("link.toml");
    symlink("mine.toml", &link).unwrap();
    bless(&link, "mine", F02_FAILS).unwrap();
    assert!(link.is_symlink() && fs::read_to_string(&path).unwrap().contains("F-02"));
    assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert!(path.with_extension("lock").is_file());
}

#[rstest]
#[case("# Frozen", 0o444, "read-only")]
#[case("half = typed", 0o644, "mine.toml:1")]
fn spares_a_file_that_it_must_not_replace(
    #[case] text: &str,
    #[case] mode: u32,
    #[case] complaint: &str,
) {
    let (_folder, path) = saved(text);
    fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
    let error = format!("{:#}", bless(&path, "mine", F02_FAILS).unwrap_err());
    assert!(error.contains(complaint), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn concurrent_runs_keep_each_others_tables() {
    let (_folder, path) = saved("");
    let subjects = ["a", "b", "c", "d", "e", "f"];
    std::thread::scope(|scope| {
        for subject in subjects {
            scope.spawn(|| bless(&path, subject, F02_FAILS).unwrap());
        }
    });
    let ledger = Ledger::load(&path, &CATALOG).unwrap();
    assert!(
        subjects
            .iter()
            .all(|subject| ledger.select(Some(subject), None, false).unwrap().is_open("F-02"))
    );
}
