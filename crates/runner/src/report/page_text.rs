//! Pieces of text that every part of `report.html` uses.

use maud::{Html, html};

pub fn heading(title: &str, count: usize) -> Html {
    html! { h2 { (title) " " span class="quiet" { (count) } } }
}

/// Text in which backquotes mark code.
pub fn prose(text: &str) -> Html {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A link to a case, by its name.
pub fn case_link(name: &str) -> Html {
    html! { a href=(format_args!("#{name}")) { code { "✗ " (name) } } }
}
