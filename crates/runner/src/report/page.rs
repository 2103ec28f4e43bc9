//! `report.html`: one file, with no script and nothing to fetch.

use maud::{DOCTYPE, Html, html};

use super::case::{CaseRow, CaseVerdict};
use super::json::Report;
use super::summary::sanitizers;

const STYLE: Html = Html::from_already_escaped_const(include_str!("page.css"));
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

impl Report {
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (format_args!("{}: MQTT 3.1.1 conformance", self.subject.title)) }
                    style { (STYLE) }
                }
                body {
                    (self.header())
                    (self.case_section("Red cases", |case| case.verdict == CaseVerdict::Red))
                    (self.open_findings())
                    (self.footprint.section())
                    (self.matrix())
                    (self.other_findings())
                    (self.case_section("Deviations", CaseRow::is_deviation))
                    (self.case_section("Cases that met a fault which is not their own", CaseRow::fails_only_for_others))
                    (self.skipped())
                    (self.footer())
                }
            }
        };
        page.into_string()
    }

    fn footer(&self) -> Html {
        let subject = &self.subject;
        let facts = [
            ("subject", format!("{}, judged by {}", subject.id, subject.ledger)),
            ("folder", subject.folder.clone().unwrap_or_default()),
            ("commit", subject.commit.clone().unwrap_or_default()),
            ("board", subject.board.into()),
            ("defines", subject.defines.join(" ")),
            ("compiler", subject.compiler.clone().unwrap_or_default()),
            ("sanitizers", sanitizers(subject.board, subject.sanitizers).into()),
            ("made", format!("{} by {}", self.created, self.tool)),
        ];
        html! {
            footer {
                dl {
                    @for (label, value) in facts {
                        @if !value.is_empty() { dt { (label) } dd { (value) } }
                    }
                }
            }
        }
    }
}
