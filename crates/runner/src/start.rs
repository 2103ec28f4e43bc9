//! From the command line to the exit status.

use std::io::{self, ErrorKind, Write};
use std::panic::{self, PanicHookInfo};
use std::process::{self, ExitCode};

use anyhow::Result;
use conform_sandbox::printable;

use crate::cli::Options;
use crate::commands::{diff, explore, interop, replay, suite};
use crate::program::{Origin, Program};
use crate::results::Colour;
use crate::target::Target;
use crate::{report, worker};

const RED: u8 = 101;
const COULD_NOT_RUN: u8 = 2;

impl Program {
    /// It must be the first thing that the process does, since it may be a worker.
    pub fn main(&self, origin: Origin) -> ExitCode {
        worker::serve_if_asked(self);
        match Options::from_command_line(self).and_then(|options| self.run(&options, &origin)) {
            Ok(Colour::Green) => ExitCode::SUCCESS,
            Ok(Colour::Red) => ExitCode::from(RED),
            Err(error) => {
                complain(&format!("{error:#}"));
                ExitCode::from(COULD_NOT_RUN)
            }
        }
    }

    fn run(&self, options: &Options, origin: &Origin) -> Result<Colour> {
        end_on_a_failed_write(options.libtest.logfile.clone());
        if options.print_findings {
            print!("{}", report::findings_page(&self.catalog, self.defect_define));
            return Ok(Colour::Green);
        }
        options.report.as_deref().map(report::clear).transpose()?;
        let target = Target::resolve(self, options, origin)?;
        match (&options.diff, &options.replay, options.explore) {
            (Some(other), ..) => diff::run(&target, other),
            (_, Some(file), _) => replay::run(&target, file),
            (.., Some(time)) => explore::run(&target, time),
            _ if options.interop => interop::run(&target),
            _ => suite::run(&target),
        }
    }
}

fn complain(error: &str) {
    // The exit status still tells, if this cannot be written either.
    _ = writeln!(io::stderr(), "error: {}", printable(error));
}

/// `println!` and libtest-mimic panic when they cannot write, and a panic's status is that of a red run.
fn end_on_a_failed_write(logfile: Option<String>) {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let Some((place, error)) = failed_write(panic, logfile.as_deref()) else {
            return usual(panic);
        };
        // A reader such as `head` has all that it wants.
        if error.kind() != ErrorKind::BrokenPipe {
            complain(&format!("cannot write to {place}: {error}"));
        }
        process::exit(COULD_NOT_RUN.into());
    }));
}

/// Where it was writing, and the system's error, of which a panic keeps only the words.
fn failed_write(panic: &PanicHookInfo, logfile: Option<&str>) -> Option<(String, io::Error)> {
    let words = panic.to_string();
    let (place, before_code) = if panic.location()?.file().contains("libtest-mimic") {
        (logfile.map(|file| format!("the log file {file}")), "Os { code: ")
    } else if words.contains("failed printing to std") {
        (None, "(os error ")
    } else {
        return None;
    };
    let code = words.split_once(before_code)?.1.split([',', ')']).next()?.parse().ok()?;
    Some((place.unwrap_or("the standard output".into()), io::Error::from_raw_os_error(code)))
}
