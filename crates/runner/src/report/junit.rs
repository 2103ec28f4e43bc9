//! `junit.xml`. JUnit has no word for an expected failure, so that is a skip which says so.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::case::{CaseRow, CaseVerdict};
use super::json::Report;

impl Report {
    pub fn junit(&self) -> String {
        let mut report = quick_junit::Report::new(&self.subject.title);
        for name in ["baseline", "hardening"] {
            let mut suite = TestSuite::new(name);
            suite.timestamp = self.created.parse().ok();
            suite
                .add_test_cases(self.cases.iter().filter(|case| case.suite == name).map(test_case));
            if suite.tests > 0 {
                report.add_test_suite(suite);
            }
        }
        // Jenkins's schema has no `skipped` on the root, where quick-junit always writes it.
        let skipped = format!(" skipped=\"{}\"", report.skipped);
        report.to_string().expect("writing to memory").replacen(&skipped, "", 1)
    }
}

fn test_case(case: &CaseRow) -> TestCase {
    let mut test = TestCase::new(&case.name, status(case));
    test.set_classname(case.suite);
    test
}

fn status(case: &CaseRow) -> TestCaseStatus {
    let mut status = match (case.verdict, case.cause) {
        (CaseVerdict::Ok, _) => return TestCaseStatus::success(),
        (CaseVerdict::ExpectedFailure | CaseVerdict::Skipped, _) => TestCaseStatus::skipped(),
        (CaseVerdict::Red, Some("setup" | "harness")) => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        (CaseVerdict::Red, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let reason = case.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or("");
    let message = match (case.verdict, case.finding.filter(|_| !case.is_deviation())) {
        (CaseVerdict::ExpectedFailure, Some(id)) => format!("expected failure: {id} is open"),
        (CaseVerdict::ExpectedFailure, None) => format!("expected failure: {reason}"),
        _ => reason.to_owned(),
    };
    // quick-junit drops tabs, which would join words.
    let [message, description] =
        [message, case.explanation(None)].map(|text| text.replace('\t', " "));
    status.set_message(message).set_description(description);
    if let Some(cause) = case.cause {
        status.set_type(cause);
    }
    status
}
