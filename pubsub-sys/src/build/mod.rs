//! From a folder of C++ to a cached shared object.

mod advice;
mod assembly;
mod avr;
mod build_flags;
mod cache;
mod class;
mod compiler;
mod complaint;
mod core_headers;
mod defects;
mod define;
mod embedded;
mod esp;
mod files;
mod flag_files;
mod footprint;
mod helper;
mod layout;
mod listing;
mod lookups;
mod manifest;
mod object;
mod parallel;
mod plan;
mod platform;
mod recipe;
mod sanitizer;
mod search;
mod shimmed;
mod source_filter;
mod tokens;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Error, Result, anyhow};
use client_api::Board;

use assembly::{Assembly, Changed, Linked};
use cache::{Cache, Entry};
use compiler::Compiler;
use complaint::Complaint;
use core_headers::CoreHeaders;
pub use defects::ReferenceClient;
use helper::Helper;
pub(crate) use helper::{EXTENSION_32, HELPER};
pub use layout::Layout;
use plan::Plan;
pub use recipe::{Recipe, Sketch, Source};
pub(crate) use sanitizer::options as sanitizer_options;

/// How often a build starts again because a file was saved meanwhile.
const ATTEMPTS: usize = 3;

/// A shared object in the cache, which keeps it for as long as this value lives.
#[derive(Clone, Debug)]
pub struct Built {
    /// For [`Library::load`](crate::Library::load).
    pub path: PathBuf,
    /// The library's root.
    pub folder: PathBuf,
    own_files: Vec<PathBuf>,
    _in_use: Arc<Vec<Entry>>,
}

impl Built {
    /// Whether `word` appears in a source or header of the library that went into the build.
    pub fn mentions(&self, word: &str) -> bool {
        self.own_files.iter().any(|file| tokens::mentions(file, word))
    }

    /// Whether one such file holds a word of each list.
    pub fn mentions_together(&self, these: &[&str], those: &[&str]) -> bool {
        let any = |file, words: &[&str]| words.iter().any(|word| tokens::mentions(file, word));
        self.own_files.iter().any(|file| any(file, these) && any(file, those))
    }
}

/// A C++ compiler and the cache of what it has built.
#[derive(Debug)]
pub struct Toolchain {
    compiler: Compiler,
    cache: Cache,
    avr: OnceLock<Result<avr::Tools, String>>,
}

impl Toolchain {
    /// The compiler that `CXX` and `CXXFLAGS` describe. The cache is `$PUBSUB_CONFORM_CACHE`, or
    /// else `pubsub-conform` in the user's cache folder.
    pub fn detect() -> Result<Self> {
        let named = env::var_os("PUBSUB_CONFORM_CACHE").filter(|path| !path.is_empty());
        let cache = named
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("pubsub-conform")))
            .context("this user has no cache folder: set PUBSUB_CONFORM_CACHE")?;
        Self::new(&cache, None)
    }

    /// Uses this cache folder, and this compiler if one is given.
    pub fn new(cache: &Path, compiler: Option<&Path>) -> Result<Self> {
        let cache = Cache::open(cache, cache::CAPACITY)?;
        Ok(Self { compiler: Compiler::find(&cache, compiler)?, cache, avr: OnceLock::new() })
    }

    /// The compiler for the board, and its version. It fails if a tool is missing.
    pub fn describe(&self, board: Board) -> Result<String> {
        Ok(self.compiler_for(board)?.version.clone())
    }

    fn compiler_for(&self, board: Board) -> Result<&Compiler> {
        match board {
            Board::Host | Board::Esp8266 | Board::Esp32 => Ok(&self.compiler),

            Board::Avr => Ok(&self.avr()?.compiler),
        }
    }

    fn avr(&self) -> Result<&avr::Tools> {
        let find = || avr::Tools::find(&self.compiler, &self.cache).map_err(|it| format!("{it:#}"));
        self.avr.get_or_init(find).as_ref().map_err(|words| anyhow!("{words}"))
    }

    /// The variables to set for a process that will load builds like this one.
    pub fn worker_env(&self, recipe: &Recipe) -> Result<Vec<(OsString, OsString)>> {
        match recipe.board {
            Board::Host if recipe.sanitize => sanitizer::environment(&self.compiler, &self.cache),
            _ => Ok(Vec::new()),
        }
    }

    /// Compiles and links whatever the cache does not hold yet.
    pub fn build(&self, recipe: &Recipe) -> Result<Built> {
        let compiler = self.compiler_for(recipe.board)?;
        // A missing runtime is better explained here than by the linker.
        self.worker_env(recipe)?;
        let helper = || Helper::obtain(recipe.sanitize, compiler, &self.cache);
        let helper = recipe.has_32_bits().then(helper).transpose()?;
        let (mut core, mut attempts) = (CoreHeaders::default(), 1);
        // The failure with `ARDUINO` defined, which is the one to tell if hiding that does not help.
        let mut as_on_a_board = None;
        loop {
            let plan = Plan::new(recipe, &core, compiler, &self.cache)?;
            let error = match Assembly::new(&plan, compiler, &self.cache).build() {
                Ok(linked)
                    if !core.allows_downcasts
                        && linked
                            .inputs
                            .iter()
                            .any(|it| shimmed::is_wifi_client_header(it, &plan.platform)) =>
                {
                    core.allows_downcasts = true;
                    continue;
                }
                Ok(linked) if recipe.board == Board::Avr => {
                    self.avr()?.equip(&linked.entry)?;
                    return self.keep(plan, linked);
                }
                Ok(linked) => {
                    helper.iter().try_for_each(|helper| helper.place(&linked.entry))?;
                    return self.keep(plan, linked);
                }
                Err(error) => error,
            };
            match error.downcast_ref::<Complaint>() {
                None if error.is::<Changed>() && attempts < ATTEMPTS => attempts += 1,
                Some(complaint) if core.supply(complaint) => {}
                Some(complaint) if !core.hides_arduino && may_have_host_branch(complaint) => {
                    core.hides_arduino = true;
                    as_on_a_board = Some(error);
                }
                _ => {
                    return Err(self.explain(
                        as_on_a_board.unwrap_or(error),
                        recipe,
                        &core,
                        &plan.layout,
                    ));
                }
            }
        }
    }

    /// Adds what would help.
    fn explain(&self, error: Error, recipe: &Recipe, core: &CoreHeaders, layout: &Layout) -> Error {
        let Some(complaint) = error.downcast_ref::<Complaint>() else { return error };
        if let Some(words) = advice::for_api(complaint, layout) {
            return anyhow!(words);
        }
        if let Some(version) = advice::other_version(complaint) {
            let mut recipe = recipe.clone();
            recipe.defines.push(advice::SELECTS_311.into());
            let checked = self.compiler_for(recipe.board).and_then(|compiler| {
                let plan = Plan::new(&recipe, core, compiler, &self.cache)?;
                Assembly::new(&plan, compiler, &self.cache).check_api()
            });
            return anyhow!(advice::for_version(version, layout, checked.is_ok()));
        }
        match &recipe.source {
            Source::Folder(named) => {
                anyhow!("{error:#}{}", advice::hints(complaint, layout, named))
            }
            Source::Bundled => error,
        }
    }

    fn keep(&self, plan: Plan, Linked { path, entry, inputs }: Linked) -> Result<Built> {
        let ours =
            |file: &Path| plan.platform.ours.iter().any(|entry| file.starts_with(&entry.folder));
        let bundled = |file: &Path| plan.bundled.iter().any(|it| file.starts_with(&it.folder));
        let is_own =
            |file: &PathBuf| bundled(file) || file.starts_with(&plan.layout.root) && !ours(file);
        let own_files = inputs.into_iter().filter(is_own).collect();

        let in_use = Arc::new([entry].into_iter().chain(plan.bundled).collect());
        self.cache.trim()?;
        Ok(Built { path, folder: plan.layout.root, own_files, _in_use: in_use })
    }
}

/// Whether a header is missing, in a file that asks if it is built by Arduino.
fn may_have_host_branch(complaint: &Complaint) -> bool {
    complaint.missing_header().is_some()
        && complaint.place().is_some_and(|(file, _)| tokens::mentions(file, "ARDUINO"))
}
