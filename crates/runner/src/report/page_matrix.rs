//! The statement matrix in `report.html`.

use maud::{Html, html};

use super::json::Report;
use super::matrix::{Row, Standing};
use super::page_text::{case_link, heading, prose};

const STANDINGS: [Standing; 6] = [
    Standing::Met,
    Standing::Violated,
    Standing::LeftToTheCaller,
    Standing::NotExercised,
    Standing::NotApplicable,
    Standing::NotRun,
];

impl Report {
    pub(super) fn matrix(&self) -> Html {
        let with = |standing| self.statements.iter().filter(move |row| row.verdict == standing);
        let groups = STANDINGS.map(|standing| (standing, with(standing).count()));
        let groups = move || groups.into_iter().filter(|(_, count)| *count > 0);
        html! {
            (heading("Statements that bind a client", self.statements.len()))
            nav class="matrix" {
                @for row in &self.statements {
                    a class=(row.verdict.class()) href=(format_args!("#{}", row.id)) title=(format_args!("{}: {}", row.verdict.words(), row.summary)) {
                        (row.id.trim_start_matches("MQTT-"))
                        @if row.indirect { "*" }
                    }
                }
            }
            p class="quiet" { "* Seen only indirectly. A violation counts even if the ledger expects it." }
            div class="list" {
                @for (standing, count) in groups() {
                    details {
                        summary {
                            span class=(format_args!("tag {}", standing.class())) { (count) }
                            span class="what" { b { (standing.words()) } (standing.meaning()) }
                        }
                        @for row in with(standing) { (statement(row)) }
                    }
                }
            }
        }
    }
}

fn statement(row: &Row) -> Html {
    let passed = row.cases.iter().filter(|name| !row.failed_cases.contains(name));
    html! {
        div class="statement" id=(row.id) {
            p {
                b { (row.id) } " "
                @if row.indirect { span class="tag" { "indirect" } " " }
                (row.summary)
            }
            @if let Some(reason) = &row.reason { p class="caveat" { (prose(reason)) } }
            p class="names" {
                @for name in &row.failed_cases { (case_link(name)) }
                @for name in passed { code { "✓ " (name) } }
            }
        }
    }
}

impl Standing {
    fn words(self) -> &'static str {
        match self {
            Self::Met => "Met",
            Self::Violated => "Violated",
            Self::LeftToTheCaller => "Left to the caller",
            Self::NotApplicable => "Not applicable",
            Self::NotRun => "Not run",
            Self::NotExercised => "Not exercised",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Met => ": the occasion arose, and the client did what they say",
            Self::Violated => ": the client was seen to break them",
            Self::NotExercised => ": their cases ran, but the occasion never arose",
            Self::LeftToTheCaller => ": the library sends a caller's invalid argument",
            Self::NotApplicable => ": no case applies to this library",
            Self::NotRun => ": this run says nothing about them",
        }
    }

    fn class(self) -> String {
        self.words().to_lowercase().replace(' ', "-")
    }
}
