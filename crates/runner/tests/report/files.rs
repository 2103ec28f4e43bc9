use std::fs;

use conform_harness::FailureKind::{Check, Setup};
use conform_runner::report::{clear, write};
use conform_sandbox::printable;
use mock_transport::{Entry, Event};
use roxmltree::Document;
use serde_json::json;

use super::*;

const HOSTILE: &str = "\"'><script>alert(1)</script>]]>&amp;\x1b[2J\0\u{ffff}\u{202e}";

fn timeline(events: impl IntoIterator<Item = Event>) -> Timeline {
    Timeline((0..).zip(events).map(|(at, event)| Entry { at, event }).collect())
}

fn hostile_report() -> Report {
    let text = || HOSTILE.to_owned();
    let events = [Event::Step, Event::Note, Event::Fault, Event::Opened].map(|event| event(text()));
    let failures = vec![failure(Check, HOSTILE)];
    let setting = Setting {
        id: text(),
        title: text(),
        folder: Some(text()),
        commit: Some(text()),
        ledger: text(),
        defines: vec![text()],
        compiler: Some(text()),
        ..Setting::default()
    };
    report(&[Fake { failures, timeline: timeline(events), ..Fake::default() }], setting)
}

#[test]
fn hostile_text_stays_text_in_the_page() {
    let page = hostile_report().html();
    assert!(page.contains("&quot;'&gt;&lt;script&gt;alert(1)&lt;/script&gt;]]&gt;&amp;amp;"));
    assert!(!page.contains("<script") && !page.contains(['\x1b', '\0', '\u{202e}']));
}

#[test]
fn hostile_text_stays_text_in_junit() {
    let xml = hostile_report().junit();
    let document = Document::parse(&xml).unwrap();
    assert_eq!(document.root_element().attribute("name"), Some(&*printable(HOSTILE)));
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains(&format!("actual:      {}\n", printable(HOSTILE))));
}

#[test]
fn every_file_counts_each_kind_of_case() {
    let skipped = Fake { missing: &[Capability::Streaming], ..Fake::default() };
    let red = [failing(None, Check), failing(CALLERS, Setup)];
    let fakes = [&[Fake::default(), failing(OPEN, Check), skipped][..], &red].concat();

    let data = json(&fakes);
    let counts = json!({"ok": 1, "expected_failure": 1, "skipped": 1, "red": 2, "filtered_out": 0});
    assert_eq!((&data["verdict"], &data["counts"]), (&json!("red"), &counts));
    assert_eq!(data["cases"][4]["failure_kinds"], json!(["setup"]));
    assert_eq!(data["findings"][0]["severity"], "critical");

    let report = report(&fakes, Setting::default());
    let xml = report.junit();
    let document = Document::parse(&xml).unwrap();
    let total = |name| -> usize {
        let suites = document.root_element().children().filter(|node| node.is_element());
        suites.map(|suite| suite.attribute(name).unwrap().parse::<usize>().unwrap()).sum()
    };
    assert_eq!(["tests", "failures", "errors", "skipped"].map(total), [5, 1, 1, 2]);
    assert!(report.html().contains("1 ok, 1 expected failures, 1 skipped, 2 red."));
}

#[test]
fn junit_has_only_the_attributes_that_jenkins_allows() {
    let setting = Setting { title: "a skipped=\"1\" b".into(), ..Setting::default() };
    let xml = report(&[failing(OPEN, Check)], setting.clone()).junit();
    let document = Document::parse(&xml).unwrap();
    let root = document.root_element();
    let names =
        |node: roxmltree::Node| Vec::from_iter(node.attributes().map(|it| it.name())).join(" ");
    assert_eq!(names(root), "name tests failures errors");
    assert_eq!(
        names(root.first_element_child().unwrap()),
        "name tests skipped errors failures timestamp"
    );
    assert_eq!(root.attribute("name"), Some(&*setting.title));
}

#[test]
fn a_long_timeline_loses_its_middle_and_says_so() {
    let pings = timeline(vec![Event::Sent(vec![0xc0, 0]); 500]);
    let page =
        report(&[Fake { timeline: pings, ..failing(OPEN, Check) }], Setting::default()).html();
    assert_eq!(page.matches("PINGREQ</div><code>c0 00</code>").count(), 50);
    assert!(page.contains("450 lines are not shown") && page.contains("<td>499</td>"));
}

#[test]
fn clearing_removes_the_last_report_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let count = || fs::read_dir(&folder).unwrap().count();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    write(&hostile_report(), folder.path()).unwrap();
    assert_eq!(count(), 4);
    clear(folder.path()).unwrap();
    assert_eq!(count(), 1);
}

#[test]
fn a_report_whose_last_file_fails_leaves_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("junit.xml")).unwrap();
    let error = write(&hostile_report(), folder.path()).unwrap_err();
    assert!(error.to_string().ends_with("junit.xml"), "{error}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
