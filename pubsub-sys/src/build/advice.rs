//! What to tell the user about a build that failed: above all, which argument would help.

use std::path::Path;

use super::complaint::Complaint;
use super::layout::{Layout, library_arguments, quoted};
use super::search::Tree;
use super::tokens;

/// The define that chooses MQTT 3.1.1 in this family.
pub const SELECTS_311: &str = "MQTT_VERSION=4";

/// The other version of MQTT that the glue found the library built for.
pub fn other_version(complaint: &Complaint) -> Option<&str> {
    complaint.refusals().find_map(|text| text.strip_prefix("speaks "))
}

pub fn for_version(version: &str, layout: &Layout, define_helps: bool) -> String {
    let remedy = match define_helps {
        true => format!("Add --define {SELECTS_311}"),
        false => format!("No --define changes that: {} fixes the version", layout.header.display()),
    };
    format!("the library is built for {version}, and this suite tests MQTT 3.1.1. {remedy}")
}

/// `None` unless the glue found another API.
pub fn for_api(complaint: &Complaint, layout: &Layout) -> Option<String> {
    let lacks: Vec<_> = complaint.refusals().filter_map(|it| it.strip_prefix("lacks ")).collect();
    let (class, header) = (&layout.class.name, layout.header.display());
    (!lacks.is_empty()).then(|| {
        format!(
            "the class {class} in {header} has another API than the one that this suite tests: it has no {}",
            lacks.join(", no ")
        )
    })
}

/// Each on a line of its own, after a line break.
pub fn hints(complaint: &Complaint, layout: &Layout, named: &Path) -> String {
    let error = complaint.first_error();
    let mut hints = Vec::new();
    if let Some(header) = complaint.missing_header() {
        hints.push(match folder_with(header, &layout.root, named) {
            Some(folder) => format!("--include {folder} would find {header}"),
            None => {
                format!("name the folder of {header}, or of a stand-in for it, with --include DIR")
            }
        });
    } else if complaint.undefined().next().is_some() {
        hints.push(
            "name the folder of its source with --include DIR, or switch it on with --define"
                .into(),
        );
    } else if error.contains("[-fpermissive]") {
        hints.push("AVR builds allow this, and so does CXXFLAGS=-fpermissive".into());
    } else if let Some(name) = Complaint::undeclared_in(error) {
        hints.push(match name.contains(char::is_lowercase) {
            true => format!("if a board provides {name}, put a stand-in in a header, and set CXXFLAGS='-include FILE'"),
            false => format!("if the build is to set {name}, add --define {name}=VALUE"),
        });
    }
    if let Some(condition) = complaint.place().and_then(|(file, line)| condition_of(file, line)) {
        hints.push(format!(
            "that line depends on `{condition}`, which --define NAME[=VALUE] may change"
        ));
    }
    let inner = layout.inner_copies();
    if !inner.is_empty() {
        hints.push(format!("another copy lies inside this one:{}", library_arguments(&inner)));
    }
    hints.iter().map(|hint| format!("\nhint: {hint}")).collect()
}

/// Looks in the library, then among its neighbours, then in all that the user named.
fn folder_with(header: &str, root: &Path, named: &Path) -> Option<String> {
    let mut places = root.ancestors().take(2).chain([named]);
    places.find_map(|place| Tree::of(place).folder_with(Path::new(header)).map(quoted))
}

/// The innermost `#if` around a line, unless that only guards a header.
fn condition_of(file: &Path, line: usize) -> Option<String> {
    let text = String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned();
    let above = text.lines().take(line.saturating_sub(1));
    let mut open = Vec::new();
    for directive in above.filter_map(|line| line.trim().strip_prefix('#')).map(str::trim) {
        match tokens::split(directive)[..] {
            ["if" | "ifdef" | "ifndef", ..] => open.push(Some(directive)),
            ["endif", ..] => _ = open.pop(),
            ["define", name, ..] => {
                let is_guard = |it: &mut &str| tokens::split(it) == ["ifndef", name];
                open.last_mut().and_then(|last| last.take_if(is_guard));
            }
            _ => {}
        }
    }
    open.into_iter().flatten().next_back().map(|directive| format!("#{directive:.200}"))
}
