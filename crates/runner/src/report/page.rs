//! `report.html`: one file, with no script and nothing to fetch.

use horrorshow::helper::doctype;
use horrorshow::{Raw, RenderOnce, Template, owned_html};

use super::case::{CaseRow, CaseVerdict};
use super::diagram::diagram;
use super::json::{FindingRow, Report};
use crate::results::Colour;
use conform_harness::Severity;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

impl Report {
    pub fn html(&self) -> String {
        let page = owned_html! {
            : doctype::HTML;
            html(lang = "en") {
                head {
                    meta(charset = "utf-8");
                    meta(name = "viewport", content = "width=device-width, initial-scale=1");
                    meta(http-equiv = "Content-Security-Policy", content = POLICY);
                    title : format_args!("{}: MQTT 3.1.1 conformance", self.subject.title);
                    style : Raw(STYLE);
                }
                body {
                    : self.header();
                    : self.case_section("Red cases", CaseVerdict::Red, |_| true);
                    : self.matrix();
                    : self.open_findings();
                    : self.case_section("Deviations", CaseVerdict::ExpectedFailure, |case| case.finding.is_none());
                    : self.skipped();
                    : self.footer();
                }
            }
        };
        page.into_string().expect("writing to memory")
    }

    fn header(&self) -> impl RenderOnce {
        let counts = &self.counts;
        let open = || self.findings.iter().filter(|finding| finding.open);
        let critical = open().filter(|finding| finding.severity == Severity::Critical).count();
        let (class, word, meaning) = match (self.verdict, counts.expected_failure) {
            (Colour::Red, _) => ("red", "Red", "The library is not as its ledger says."),
            (Colour::Green, 0) => ("green", "Green", "No case fails."),
            (Colour::Green, _) => {
                ("green", "Green", "Only known defects fail, as the ledger says.")
            }
        };
        let tally = [
            (counts.ok, "ok"),
            (counts.expected_failure, "expected failures"),
            (counts.skipped, "skipped"),
            (counts.red, "red"),
        ];
        let unsanitized = self.subject.compiler.is_some() && !self.subject.sanitizers;
        owned_html! {
            header {
                p(class = "quiet") : "MQTT 3.1.1 client conformance";
                h1 : &self.subject.title;
                div(class = format_args!("verdict {class}")) {
                    p { strong : word; : " "; : meaning; }
                    ul {
                        @ for (count, label) in tally { li { b : count; : " "; : label; } }
                    }
                }
                @ if critical > 0 {
                    p(class = "caveat") : format_args!("Critical findings still open: {critical} of {}.", open().count());
                }
                @ if counts.filtered_out > 0 {
                    p(class = "caveat") : format_args!("A partial run: {} of the {} cases were filtered out.", counts.filtered_out, counts.filtered_out + self.cases.len());
                }
                @ if unsanitized {
                    p(class = "caveat") : "Run without sanitizers, so a memory defect may have gone unseen.";
                }
                @ if self.subject.stand_in {
                    p(class = "caveat") : prose("This is a stand-in. Test your own library with `--library DIR`.");
                }
            }
        }
    }

    fn cases_with(&self, verdict: CaseVerdict) -> impl Iterator<Item = &CaseRow> {
        self.cases.iter().filter(move |case| case.verdict == verdict)
    }

    fn case_section(
        &self,
        title: &str,
        verdict: CaseVerdict,
        belongs: fn(&CaseRow) -> bool,
    ) -> impl RenderOnce {
        let cases: Vec<_> = self.cases_with(verdict).filter(|case| belongs(case)).collect();
        owned_html! {
            @ if !cases.is_empty() {
                : heading(title, cases.len());
                div(class = "list") { @ for case in cases { : self.folded_case(case); } }
            }
        }
    }

    fn open_findings(&self) -> impl RenderOnce {
        let open: Vec<_> = self.findings.iter().filter(|finding| finding.open).collect();
        owned_html! {
            @ if !open.is_empty() {
                : heading("Open findings", open.len());
                div(class = "list") { @ for finding in open { : self.folded_finding(finding); } }
            }
        }
    }

    fn folded_finding(&self, finding: &FindingRow) -> impl RenderOnce {
        let expected = self.cases_with(CaseVerdict::ExpectedFailure);
        let own: Vec<_> = expected.filter(|case| case.finding == Some(finding.id)).collect();
        owned_html! {
            details {
                summary {
                    span(class = format_args!("tag {}", finding.severity)) : finding.severity.to_string();
                    span(class = "what") {
                        b : finding.id; : " "; : prose(finding.title);
                        small { : "Fix: "; : prose(finding.fix); }
                    }
                }
                div(class = "body") {
                    p : prose(finding.effect);
                    @ if own.is_empty() {
                        p(class = "quiet") : "None of its cases ended in an expected failure in this run.";
                    } else {
                        div(class = "list") { @ for case in own { : self.folded_case(case); } }
                    }
                }
            }
        }
    }

    fn folded_case(&self, case: &CaseRow) -> impl RenderOnce {
        let kinds: Vec<_> = case.failure_kinds.iter().map(|kind| format!("{kind:?}")).collect();
        let tag = case.cause.map_or(kinds.join(", "), |cause| cause.replace('-', " "));
        let is_red = case.verdict == CaseVerdict::Red;
        let finding = self.findings.iter().find(|known| is_red && Some(known.id) == case.finding);
        owned_html! {
            details {
                summary {
                    span(class = if is_red { "tag violated" } else { "tag" }) : tag.to_lowercase();
                    span(class = "what") {
                        code : &case.name;
                        small : prose(&case.requirement);
                    }
                }
                // A link to something inside a fold opens it.
                div(class = "body", id = &case.name) {
                    dl {
                        @ for (label, value) in case.facts().into_iter().skip_while(|(label, _)| *label == "requirement") {
                            dt : label; dd : value;
                        }
                        @ if let Some(finding) = finding {
                            dt : "finding"; dd { : finding.id; : " "; : prose(finding.title); }
                            dt : "fix"; dd : prose(finding.fix);
                        }
                    }
                    @ if let Some(shown) = &case.failure {
                        @ if !shown.timeline.is_empty() { : diagram(shown); }
                        @ if !shown.output.is_empty() { pre : &shown.output; }
                    }
                    @ if let Some(reason) = &case.reason { pre : reason; }
                    pre : &case.rerun;
                }
            }
        }
    }

    fn skipped(&self) -> impl RenderOnce {
        let mut cases: Vec<_> = self.cases_with(CaseVerdict::Skipped).collect();
        cases.sort_by_key(|case| &case.reason);
        owned_html! {
            @ if !cases.is_empty() {
                : heading("Skipped cases", cases.len());
                div(class = "list") {
                    @ for group in cases.chunk_by(|a, b| a.reason == b.reason) {
                        details {
                            summary {
                                span(class = "tag") : group.len();
                                span(class = "what") : &group[0].reason;
                            }
                            p(class = "body names") { @ for case in group { code : &case.name; } }
                        }
                    }
                }
            }
        }
    }

    fn footer(&self) -> impl RenderOnce {
        let subject = &self.subject;
        let facts = [
            ("subject", format!("{}, judged by {}", subject.id, subject.ledger)),
            ("folder", subject.folder.clone().unwrap_or_default()),
            ("defines", subject.defines.join(" ")),
            ("compiler", subject.compiler.clone().unwrap_or_default()),
            ("sanitizers", if subject.sanitizers { "ASan and UBSan" } else { "none" }.into()),
            ("made", format!("{} by {}", self.created, self.tool)),
        ];
        owned_html! {
            footer {
                dl {
                    @ for (label, value) in facts {
                        @ if !value.is_empty() { dt : label; dd : value; }
                    }
                }
            }
        }
    }
}

pub fn heading(title: &str, count: usize) -> impl RenderOnce {
    owned_html! { h2 { : title; : " "; span(class = "quiet") : count; } }
}

/// Text in which backquotes mark code.
pub fn prose(text: &str) -> impl RenderOnce {
    owned_html! {
        @ for (index, part) in text.split('`').enumerate() {
            @ if index % 2 == 1 { code : part; } else { : part; }
        }
    }
}
