//! From the command line to the exit status.

use std::panic;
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
        end_quietly_on_a_closed_pipe();
        match Options::from_command_line(self).and_then(|options| self.run(&options, &origin)) {
            Ok(Colour::Green) => ExitCode::SUCCESS,
            Ok(Colour::Red) => ExitCode::from(RED),
            Err(error) => {
                eprintln!("error: {}", printable(&format!("{error:#}")));
                ExitCode::from(COULD_NOT_RUN)
            }
        }
    }

    fn run(&self, options: &Options, origin: &Origin) -> Result<Colour> {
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

/// `println!` and libtest-mimic both panic once a reader such as `head` has gone.
fn end_quietly_on_a_closed_pipe() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if panic.to_string().contains("Broken pipe") {
            process::exit(COULD_NOT_RUN.into());
        }
        usual(panic);
    }));
}
