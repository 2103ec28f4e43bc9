//! The cases of pubsub-conform, and the program that runs them.

#![deny(unsafe_code)]

mod cases;
mod cli;
mod diff;
mod explain;
mod explore;
mod findings;
mod interop;
mod lab;
mod registry;
mod replay;
mod report;
mod rumqttc;
mod subject;
mod suite;
mod summary;
mod worker;

use std::panic;
use std::path::PathBuf;
use std::process::{self, ExitCode};

use anyhow::Result;
use conform_sandbox::printable;

use cli::Options;
pub use registry::CATALOG;
use subject::Subject;
pub use subject::defect_define;

const COULD_NOT_RUN: u8 = 2;

/// In a worker, `malloc` is ASan's. Staying off it is faster, and leaves its heap to the library.
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// How the program was started, which decides the ledger of a user who has none.
pub enum Origin {
    /// By `cargo test`, with the path of the workspace's ledger.
    Workspace(PathBuf),
    /// As a binary, with the text of that ledger.
    Installed(&'static str),
}

/// The result of a run that could happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Colour {
    Green,
    Red,
}

impl Colour {
    fn red_if(red: bool) -> Self {
        if red { Self::Red } else { Self::Green }
    }
}

pub fn main(origin: Origin) -> ExitCode {
    if conform_sandbox::is_worker() {
        // SAFETY: nothing has run yet.
        #[allow(unsafe_code)]
        unsafe {
            worker::serve()
        };
    }
    end_quietly_on_a_closed_pipe();
    match run(&Options::from_command_line(), &origin) {
        Ok(Colour::Green) => ExitCode::SUCCESS,
        Ok(Colour::Red) => ExitCode::from(101),
        Err(error) => {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            ExitCode::from(COULD_NOT_RUN)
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

fn run(options: &Options, origin: &Origin) -> Result<Colour> {
    if options.print_findings {
        print!("{}", findings::manual());
        return Ok(Colour::Green);
    }
    options.report.as_deref().map(conform_runner::report::clear).transpose()?;
    let subject = Subject::resolve(options, origin)?;
    if options.interop {
        return interop::run(options, &subject);
    }
    if let Some(other) = &options.diff {
        return diff::run(options, &subject, other);
    }
    if let Some(file) = &options.replay {
        return replay::run(options, &subject, file);
    }
    if let Some(time) = options.explore {
        return explore::run(options, &subject, time);
    }
    suite::run(options, &subject)
}
