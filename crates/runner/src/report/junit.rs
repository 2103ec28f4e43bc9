//! `junit.xml`. JUnit has no word for an expected failure, so that is a skip which says so.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::case::{CaseRow, CaseVerdict};
use super::json::Report;

type Xml = Writer<Vec<u8>>;

impl Report {
    pub fn junit(&self) -> String {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        self.write_junit(&mut xml).expect("writing to memory");
        String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
    }

    fn write_junit(&self, xml: &mut Xml) -> io::Result<()> {
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let all: Vec<_> = self.cases.iter().collect();
        self.group(xml, "testsuites", &self.subject.title, &all, |xml| {
            ["baseline", "hardening"].into_iter().try_for_each(|suite| {
                let own: Vec<_> = self.cases.iter().filter(|case| case.suite == suite).collect();
                if own.is_empty() {
                    return Ok(());
                }
                self.group(xml, "testsuite", suite, &own, |xml| {
                    own.iter().try_for_each(|case| test_case(xml, case))
                })
            })
        })
    }

    fn group(
        &self,
        xml: &mut Xml,
        tag: &str,
        name: &str,
        cases: &[&CaseRow],
        content: impl FnOnce(&mut Xml) -> io::Result<()>,
    ) -> io::Result<()> {
        let count = |tag| cases.iter().filter(|case| result_tag(case) == Some(tag)).count();
        let counts = [
            ("tests", cases.len()),
            ("failures", count("failure")),
            ("errors", count("error")),
            ("skipped", count("skipped")),
        ];
        let counts = counts.map(|(key, count)| (key, count.to_string()));
        xml.create_element(tag)
            .with_attributes([("name", name), ("timestamp", &self.created)])
            .with_attributes(counts.iter().map(|(key, count)| (*key, count.as_str())))
            .write_inner_content(content)
            .map(drop)
    }
}

fn result_tag(case: &CaseRow) -> Option<&'static str> {
    match (case.verdict, case.cause) {
        (CaseVerdict::Ok, _) => None,
        (CaseVerdict::ExpectedFailure | CaseVerdict::Skipped, _) => Some("skipped"),
        (CaseVerdict::Red, Some("setup" | "harness")) => Some("error"),
        (CaseVerdict::Red, _) => Some("failure"),
    }
}

fn test_case(xml: &mut Xml, case: &CaseRow) -> io::Result<()> {
    let element = xml
        .create_element("testcase")
        .with_attributes([("name", case.name.as_str()), ("classname", case.suite)]);
    let Some(tag) = result_tag(case) else { return element.write_empty().map(drop) };
    let reason = case.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or("");
    let message = match (case.verdict, case.finding) {
        (CaseVerdict::ExpectedFailure, Some(id)) => format!("expected failure: {id} is open"),
        (CaseVerdict::ExpectedFailure, None) => format!("expected failure: {reason}"),
        _ => reason.to_owned(),
    };
    let result = |xml: &mut Xml| {
        xml.create_element(tag)
            .with_attribute(("message", message.as_str()))
            .with_attributes(case.cause.map(|cause| ("type", cause)))
            .write_text_content(BytesText::new(&explanation(case)))
            .map(drop)
    };
    element.write_inner_content(result).map(drop)
}

fn explanation(case: &CaseRow) -> String {
    let mut lines: Vec<_> =
        case.facts().iter().map(|(label, value)| format!("{label}: {value}")).collect();
    if let Some(shown) = &case.failure {
        for (index, line) in shown.timeline.iter().enumerate() {
            lines.extend(shown.gap_before(index).into_iter().chain([line.to_string()]));
        }
        lines.push(shown.output.clone());
    }
    lines.extend(case.reason.clone());
    lines.push(format!("rerun: {}", case.rerun));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
