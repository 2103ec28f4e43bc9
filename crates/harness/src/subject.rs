//! What the runner needs of a client under test. Each kind of subject provides it in a module of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use client_api::{Adapter, Board, Figure, Reporter};
use mock_transport::Network;

use crate::capability::Capability;

/// Makes a fresh adapter for each point of a test.
pub type Factory = Rc<dyn Fn(&Network, Reporter) -> Box<dyn Adapter>>;

/// How a build differs from the subject's own: mostly, by these defines.
pub type Variant = &'static [&'static str];

/// One way to reach a client.
pub struct Kind {
    /// It runs the cases for any client, and those in the folder of this name.
    pub api: &'static str,
    /// The names of its subjects that need no library.
    pub built_in: &'static [&'static str],
    /// Says what is in the folder that `--library` names, if this kind takes one.
    pub identify: Option<fn(&Path) -> Result<Identity>>,
    /// It must be quick, since listing cases needs no more.
    pub open: fn(Order) -> Result<Box<dyn Subject>>,
    /// Loads one of its builds into a worker.
    ///
    /// # Safety
    /// The client may then corrupt the process.
    pub load: unsafe fn(&Path) -> Result<Factory>,
}

/// What a library says of itself.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub name: Option<String>,
    pub version: Option<String>,
    pub root: PathBuf,
}

/// What the user has asked to test.
#[derive(Clone, Debug)]
pub struct Order {
    /// The id of its table in the ledger.
    pub id: String,
    pub library: Option<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub sanitize: bool,
    pub board: Board,
}

/// How a subject is built.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// What it is, if it is no library of the user's.
    pub built_in: Option<&'static str>,
    /// It only shows what the suite does.
    pub is_example: bool,
    pub defines: Vec<String>,
    /// `None` if it is not compiled here.
    pub compiler: Option<String>,
    pub sanitizers: bool,
    /// What its workers need in their environment.
    pub environment: Vec<(OsString, OsString)>,
}

pub trait Subject: Send + Sync {
    /// Fails if a tool is missing.
    fn describe(&self) -> Result<Description>;

    /// Gives what [`Kind::load`] takes. It is asked once for each variant.
    fn build(&self, variant: Variant) -> Result<PathBuf>;

    /// What it costs on its board, where that can be measured.
    fn footprint(&self) -> Result<Vec<Figure>> {
        Ok(Vec::new())
    }

    /// The variants that cases with this need will most likely want, to be begun at once.
    fn likely_variant(&self, _need: Capability) -> Option<Variant> {
        None
    }

    /// The build that would give it a capability which it lacks as it was named.
    fn variant_for(&self, _need: Capability) -> Option<Variant> {
        None
    }
}
