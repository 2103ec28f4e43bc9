//! `report.html`: one file, with no script and nothing to fetch.

use horrorshow::helper::doctype;
use horrorshow::{Raw, RenderOnce, Template, owned_html};

use super::case::{CaseRow, CaseVerdict};
use super::json::Report;
use super::summary::sanitizers;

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
                    : self.case_section("Red cases", |case| case.verdict == CaseVerdict::Red);
                    : self.open_findings();
                    : self.footprint.section();
                    : self.matrix();
                    : self.other_findings();
                    : self.case_section("Deviations", CaseRow::is_deviation);
                    : self.case_section("Cases that met a fault which is not their own", CaseRow::fails_only_for_others);
                    : self.skipped();
                    : self.footer();
                }
            }
        };
        page.into_string().expect("writing to memory")
    }

    fn footer(&self) -> impl RenderOnce {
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
