//! Says in one line why a job did not finish.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::output::printable;
use super::protocol::Stop;

/// What a sanitizer calls the signals that it reports.
const DEADLY_SIGNALS: [&str; 8] =
    ["SEGV", "BUS", "FPE", "ILL", "ABRT", "TRAP", "UNKNOWN SIGNAL", "stack-overflow"];
const MAX_SUMMARY_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Memory,
    Crash,
    Hang,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// One line, with no address or process id.
    pub summary: String,
}

impl Fault {
    pub(super) fn of_limit(limit: Stop) -> Self {
        let kind = if limit == Stop::MemoryLimit { FaultKind::Memory } else { FaultKind::Hang };
        Self::new(kind, limit.summary())
    }

    pub(super) fn of_death(status: ExitStatus, output: &str) -> Self {
        // A sanitizer ends with a status other than 0, or aborts.
        let may_be_sanitizer =
            !status.success() && matches!(status.signal(), None | Some(libc::SIGABRT));
        let report = may_be_sanitizer.then(|| last_report(output)).flatten();
        report.unwrap_or_else(|| match status.code() {
            Some(code) => Self::new(FaultKind::Crash, &format!("exited with status {code}")),
            None => Self::new(FaultKind::Crash, &format!("killed by {}", signal_name(status))),
        })
    }

    fn new(kind: FaultKind, summary: &str) -> Self {
        Self {
            kind,
            summary: printable(&summary.chars().take(MAX_SUMMARY_CHARS).collect::<String>()),
        }
    }
}

/// `signal: 11 (SIGSEGV) (core dumped)` gives `SIGSEGV`.
fn signal_name(status: ExitStatus) -> String {
    let text = status.to_string();
    text.split(['(', ')']).nth(1).unwrap_or(&text).to_owned()
}

fn last_report(output: &str) -> Option<Fault> {
    let mut access = None;
    for line in output.lines().rev() {
        if line.starts_with("READ of size ") || line.starts_with("WRITE of size ") {
            access = line.split(" at ").next();
        } else if let Some(fault) = error_heading(line, access)
            .or_else(|| undefined_behaviour(line))
            .or_else(|| simulated(line))
        {
            return Some(fault);
        }
    }
    None
}

/// Reads `==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x...`.
fn error_heading(line: &str, access: Option<&str>) -> Option<Fault> {
    let (tool, details) = line.split_once("==ERROR: ")?.1.split_once(": ")?;
    // The leak scan runs only because the job called `exit`, and that is the fault.
    if !tool.ends_with("Sanitizer") || tool == "LeakSanitizer" {
        return None;
    }
    let end = [" on ", ": ", " (", " 0x"].iter().filter_map(|cut| details.find(cut)).min();
    let error = &details[..end.unwrap_or(details.len())];
    let kind = if DEADLY_SIGNALS.contains(&error) { FaultKind::Crash } else { FaultKind::Memory };
    let access = access.map(|access| format!(", {access}")).unwrap_or_default();
    Some(Fault::new(kind, &format!("{tool}: {error}{access}")))
}

/// Reads `==0==ERROR: Simulator (crash): a wild jump`.
fn simulated(line: &str) -> Option<Fault> {
    let (kind, error) = line.strip_prefix("==0==ERROR: Simulator (")?.split_once("): ")?;
    let kind = match kind {
        "memory" => FaultKind::Memory,
        "hang" => FaultKind::Hang,
        _ => FaultKind::Crash,
    };
    Some(Fault::new(kind, &format!("Simulator: {error}")))
}

/// Reads `file.cpp:12:5: runtime error: load of misaligned address 0x...`.
fn undefined_behaviour(line: &str) -> Option<Fault> {
    let (place, error) = line.split_once(": runtime error: ")?;
    // A line or column number, `(module+0x12)` or `<unknown>`.
    if !place.ends_with(|c: char| c.is_ascii_digit() || c == ')' || c == '>') {
        return None;
    }
    // An invalid value is whatever the memory held, and so changes from build to build.
    let invalid = error.strip_prefix("load of value ").and_then(|rest| rest.split_once(' '));
    let error = invalid.map_or(error.to_owned(), |(_, rest)| format!("load of a value {rest}"));
    let words: Vec<_> = error.split(' ').filter(|word| !word.starts_with("0x")).collect();
    Some(Fault::new(FaultKind::Memory, &format!("UndefinedBehaviorSanitizer: {}", words.join(" "))))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::FaultKind::{Crash, Memory};

    #[rstest]
    #[case(
        "==7==ERROR: AddressSanitizer: attempting double-free on 0x60 in thread T0:",
        Memory,
        "AddressSanitizer: attempting double-free"
    )]
    #[case(
        "==7==ERROR: AddressSanitizer: negative-size-param: (size=-1)",
        Memory,
        "AddressSanitizer: negative-size-param"
    )]
    #[case(
        "a.cpp:1:2: runtime error: load of misaligned address 0x61 for type 'int'",
        Memory,
        "UndefinedBehaviorSanitizer: load of misaligned address for type 'int'"
    )]
    #[case(
        "a.cpp:1:2: runtime error: x\n==7==ERROR: AddressSanitizer: ABRT on unknown address 0x1",
        Crash,
        "AddressSanitizer: ABRT"
    )]
    #[case(
        "a.cpp:1:2: runtime error: load of value 25, which is not a valid value for type 'bool'",
        Memory,
        "UndefinedBehaviorSanitizer: load of a value which is not a valid value for type 'bool'"
    )]
    #[case(
        "==0==ERROR: Simulator (memory): a NULL pointer, READ",
        Memory,
        "Simulator: a NULL pointer, READ"
    )]
    #[case("mqtt: runtime error: no broker", Crash, "exited with status 1")]
    fn reads_the_last_report(#[case] output: &str, #[case] kind: FaultKind, #[case] summary: &str) {
        assert_eq!(
            Fault::of_death(ExitStatus::from_raw(1 << 8), output),
            Fault { kind, summary: summary.to_owned() }
        );
    }
}
