//! Why a chip cannot go on.

use std::fmt;

/// What a sanitizer's report or a signal would count as on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Memory,
    Crash,
    Hang,
}

#[derive(Debug)]
pub struct Fault {
    pub kind: Kind,
    /// With no address or size, so that like faults are grouped.
    pub summary: String,
    pub detail: String,
}

pub type Checked<T = ()> = Result<T, Box<Fault>>;

#[cold]
pub fn fault<T>(kind: Kind, summary: impl fmt::Display, detail: impl fmt::Display) -> Checked<T> {
    Err(Box::new(Fault { kind, summary: summary.to_string(), detail: detail.to_string() }))
}

/// The heading is what the sandbox reads.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            Kind::Memory => "memory",
            Kind::Crash => "crash",
            Kind::Hang => "hang",
        };
        write!(f, "==0==ERROR: Simulator ({kind}): {}\n{}", self.summary, self.detail)
    }
}
