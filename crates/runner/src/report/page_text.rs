//! Pieces of text that every part of `report.html` uses.

use horrorshow::{RenderOnce, owned_html};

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

/// A link to a case, by its name.
pub fn case_link(name: &str) -> impl RenderOnce {
    owned_html! { a(href = format_args!("#{name}")) { code { : "✗ "; : name; } } }
}
