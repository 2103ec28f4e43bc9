//! What the subject costs on its board, in a terminal and on the page.

use client_api::Figure;
use conform_sandbox::printable;
use maud::{Html, html};
use serde::Serialize;

/// It is no part of the verdict, so a failure to measure it is only told.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Footprint {
    figures: Vec<Figure>,
    /// Why there are none.
    error: Option<String>,
}

impl From<anyhow::Result<Vec<Figure>>> for Footprint {
    fn from(measured: anyhow::Result<Vec<Figure>>) -> Self {
        match measured {
            Ok(figures) => Self { figures, error: None },
            Err(error) => {
                Self { figures: Vec::new(), error: Some(printable(&format!("{error:#}"))) }
            }
        }
    }
}

impl Footprint {
    /// Whether the subject has none on this board.
    pub fn is_absent(&self) -> bool {
        self.figures.is_empty() && self.error.is_none()
    }

    /// Whole lines, or nothing.
    pub fn text(&self) -> String {
        match &self.error {
            Some(error) => format!("footprint: not measured: {error}\n"),
            None if self.figures.is_empty() => String::new(),
            None => format!(
                "footprint:\n{}",
                String::from_iter(self.figures.iter().map(|it| line(it) + "\n"))
            ),
        }
    }

    /// A line for each figure, with what it becomes in `new`.
    pub fn changes(&self, new: &Self) -> String {
        let errors = [("first", self), ("second", new)].map(|(side, it)| {
            it.error.as_ref().map(|error| format!("not measured for the {side} library: {error}\n"))
        });
        let change =
            |(old, new): (&Figure, &Figure)| match i128::from(new.value) - i128::from(old.value) {
                0 => format!("{}, the same\n", line(old)),
                moved => format!("{} becomes {} ({moved:+})\n", line(old), new.value),
            };
        errors
            .into_iter()
            .flatten()
            .chain(self.figures.iter().zip(&new.figures).map(change))
            .collect()
    }

    pub(super) fn section(&self) -> Html {
        html! {
            @if !self.is_absent() {
                section {
                    h2 { "Footprint" }
                    @if let Some(error) = &self.error {
                        p class="caveat" { (format_args!("Not measured: {error}")) }
                    }
                    dl {
                        @for Figure { name, value, unit } in &self.figures {
                            dt { (name) } dd { (format_args!("{value} {unit}")) }
                        }
                    }
                }
            }
        }
    }
}

fn line(Figure { name, value, unit }: &Figure) -> String {
    format!("  {name:<14}{value:>7} {unit}")
}
