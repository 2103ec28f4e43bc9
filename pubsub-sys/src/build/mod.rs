//! From a folder of C++ to a cached shared object.

mod cache;
mod compiler;
mod defects;
mod define;
mod embedded;
mod files;
mod flag_files;
mod layout;
mod lookups;
mod manifest;
mod object;
mod parallel;
mod plan;
mod recipe;
mod sanitizer;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use cache::{Cache, Entry};
use compiler::Compiler;
pub use defects::ReferenceClient;
use files::Snapshot;
pub use layout::Layout;
use object::Object;
use plan::Plan;
pub use recipe::{Recipe, Source};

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
        let mut contents = self.own_files.iter().filter_map(|file| fs::read(file).ok());
        contents.any(|bytes| {
            String::from_utf8_lossy(&bytes)
                .split(|letter| !define::is_identifier_letter(letter))
                .any(|found| found == word)
        })
    }
}

/// A C++ compiler and the cache of what it has built.
#[derive(Debug)]
pub struct Toolchain {
    compiler: Compiler,
    cache: Cache,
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
        Ok(Self { compiler: Compiler::find(&cache, compiler)?, cache })
    }

    /// The compiler and its version.
    pub fn describe(&self) -> String {
        self.compiler.version.clone()
    }

    /// The variables to set for a process that will load builds with or without sanitizers.
    pub fn worker_env(&self, sanitize: bool) -> Result<Vec<(OsString, OsString)>> {
        if sanitize { sanitizer::environment(&self.compiler, &self.cache) } else { Ok(Vec::new()) }
    }

    /// Compiles and links whatever the cache does not hold yet.
    pub fn build(&self, recipe: &Recipe) -> Result<Built> {
        if recipe.sanitize {
            // A missing runtime is better explained here than by the linker.
            self.worker_env(true)?;
        }
        for _ in 0..ATTEMPTS {
            let plan = Plan::new(recipe, &self.compiler, &self.cache)?;
            let snapshot = Snapshot::default();
            let obtain = |unit| Object::obtain(unit, &self.compiler, &self.cache, &snapshot);
            let objects: Vec<_> =
                parallel::on_cores(|| plan.units.par_iter().with_max_len(1).map(obtain).collect());
            // Only now, so that the error is the first unit's, and not the fastest's.
            let objects = objects.into_iter().collect::<Result<Vec<_>>>()?;
            if let Some(objects) = objects.into_iter().collect() {
                return self.link(plan, objects);
            }
        }
        bail!("the library's files keep changing while they are compiled")
    }

    fn link(&self, plan: Plan, objects: Vec<Object>) -> Result<Built> {
        let inputs: Vec<_> = objects.iter().map(|object| object.path.as_path()).collect();
        let entry = self.cache.entry("library", (&self.compiler, &plan.link_flags, &inputs))?;
        let link = |output: &Path| self.compiler.link(&plan.link_flags, &inputs, output);
        let path = parallel::on_cores(|| entry.file("library.so", link))?;

        let ours = |file: &Path| plan.ours.iter().any(|entry| file.starts_with(&entry.folder));
        let bundled = |file: &Path| plan.bundled.iter().any(|it| file.starts_with(&it.folder));
        let mut own_files: Vec<_> = (objects.iter().flat_map(|object| &object.inputs))
            .filter(|file| bundled(file) || file.starts_with(&plan.layout.root) && !ours(file))
            .cloned()
            .collect();
        own_files.sort_unstable();
        own_files.dedup();

        let in_use = Arc::new([entry].into_iter().chain(plan.bundled).collect());
        self.cache.trim()?;
        Ok(Built { path, folder: plan.layout.root, own_files, _in_use: in_use })
    }
}
