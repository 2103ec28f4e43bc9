//! A timeline as a sequence diagram. It is a table, so that its text wraps and can be searched.

use maud::{Html, html};
use mock_transport::{Line, Party};

use super::case::Shown;

pub fn diagram(shown: &Shown) -> Html {
    html! {
        table class="sequence" {
            thead {
                tr {
                    th { "ms" }
                    th { "Test" }
                    th { span { "Client" } span { "Broker" } }
                }
            }
            tbody {
                @for (index, line) in shown.timeline.iter().enumerate() {
                    @if let Some(gap) = shown.gap_before(index) {
                        tr { td {} td {} td class="link" { (gap.trim_start_matches([' ', '|'])) } }
                    }
                    (row(line, index == 0 || shown.timeline[index - 1].at != line.at))
                }
            }
        }
    }
}

fn row(line: &Line, time_has_moved: bool) -> Html {
    let bytes = ["tx ", "rx "].iter().find_map(|verb| line.text.strip_prefix(verb));
    let label = match (bytes, line.packets.as_str()) {
        (None, _) => &line.text,
        (Some(_), "") => "part of a packet",
        (Some(_), packets) => packets,
    };
    html! {
        tr {
            td { @if time_has_moved { (line.at) } }
            @if matches!(line.party, Party::Test | Party::Client) {
                td class=(if line.party == Party::Test { "step" } else { "answer" }) { (line.text) }
                td {}
            } @else if line.party == Party::Link {
                td {}
                td class="link" { span { (line.text) } }
            } @else {
                td {}
                td class=(if line.party == Party::ToBroker { "out" } else { "in" }) {
                    div class="arrow" { (label) }
                    @if let Some(bytes) = bytes { code { (bytes) } }
                }
            }
        }
    }
}
