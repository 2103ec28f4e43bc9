//! From a plan to a shared object: of every source if they all build, and else of those that the
//! client needs, since a copy often sits among sources that only build for a board.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{error, fmt};

use anyhow::{Error, Result, anyhow};
use rayon::prelude::*;

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::complaint::Complaint;
use super::define::is_identifier_letter;
use super::files::Snapshot;
use super::object::Object;
use super::plan::Plan;
use super::{listing, parallel, tokens};

/// The error when a file was saved while it was compiled.
#[derive(Debug)]
pub struct Changed;

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the library's files keep changing while they are compiled")
    }
}

impl error::Error for Changed {}

pub struct Linked {
    pub path: PathBuf,
    pub entry: Entry,
    /// Every source and header that went into it.
    pub inputs: BTreeSet<PathBuf>,
}

pub struct Assembly<'a> {
    plan: &'a Plan,
    compiler: &'a Compiler,
    cache: &'a Cache,
    snapshot: Snapshot,
    /// By source, so that none is compiled twice.
    compiled: BTreeMap<PathBuf, Result<Object>>,
}

impl<'a> Assembly<'a> {
    pub fn new(plan: &'a Plan, compiler: &'a Compiler, cache: &'a Cache) -> Self {
        Self { plan, compiler, cache, snapshot: Snapshot::default(), compiled: BTreeMap::new() }
    }

    pub fn build(mut self) -> Result<Linked> {
        let all = [&self.plan.layout.sources[..], &self.plan.our_sources].concat();
        self.compile(&all, true)?;
        let all_compiled = all.iter().all(|source| self.object(source).is_some());
        match all_compiled.then(|| self.link(&all, &[])) {
            Some(Ok(linked)) => Ok(linked),
            _ => self.build_needed(),
        }
    }

    /// Compiles only the unit that judges the library's header.
    pub fn check_api(mut self) -> Result<()> {
        let api = [self.plan.platform.api.clone()];
        self.compile(&api, false)?;
        self.take_error(&api).map_or(Ok(()), Err)
    }

    fn build_needed(mut self) -> Result<Linked> {
        let (plan, layout) = (self.plan, &self.plan.layout);
        let is_own = |source: &PathBuf| {
            source.file_stem() == layout.header.file_stem()
                || layout.class.is_implemented_in(source)
        };
        let (mut required, mut spare): (Vec<_>, Vec<_>) =
            layout.sources.iter().cloned().partition(is_own);
        required.extend(plan.our_sources.iter().cloned());
        self.compile(&required, false)?;
        // It matters little what else is wrong with a library that cannot be tested.
        if self.complaint(&plan.platform.api).is_some_and(|it| it.refusals().next().is_some()) {
            required = vec![plan.platform.api.clone()];
        }
        if let Some(error) = self.take_error(&required) {
            return Err(error);
        }

        for folder in &plan.given_includes {
            // Another copy of the client there must not stand in for this one.
            let beside = listing::sources(folder, 1)?.into_iter().filter(|it| !is_own(it));
            spare.extend(beside.filter(|source| !layout.sources.contains(source)));
        }
        let mut offered = Vec::new();
        loop {
            let error = match self.link(&required, &offered) {
                Ok(linked) => return Ok(linked),
                Err(error) => error,
            };
            let undefined =
                error.downcast_ref::<Complaint>().into_iter().flat_map(Complaint::undefined);
            let names: BTreeSet<_> = undefined.filter_map(own_name).collect();
            let may_define = |source: &PathBuf| names.iter().any(|it| tokens::mentions(source, it));
            let more: Vec<_> = spare.extract_if(.., |source| may_define(source)).collect();
            if more.is_empty() {
                offered.retain(may_define);
                // A source may be too broken to mention what it should define.
                let unrelated = self.take_error(&spare).filter(|_| !names.is_empty());
                return Err(self.take_error(&offered).unwrap_or_else(|| match unrelated {
                    Some(other) => {
                        anyhow!("{error:#}. Perhaps that is because of this:\n{other:#}")
                    }
                    None => error,
                }));
            }
            self.compile(&more, false)?;
            offered.extend(more);
        }
    }

    /// Fails only if a file changed meanwhile: a source's own failure is kept.
    fn compile(&mut self, sources: &[PathBuf], stop_at_failure: bool) -> Result<()> {
        let failed = AtomicBool::new(false);
        let obtain = |source: &PathBuf| {
            if self.compiled.contains_key(source)
                || stop_at_failure && failed.load(Ordering::Relaxed)
            {
                return None;
            }
            let unit = self.plan.unit(source);
            let object = Object::obtain(&unit, self.compiler, self.cache, &self.snapshot);
            failed.fetch_or(object.is_err(), Ordering::Relaxed);
            Some((source.clone(), object))
        };
        let objects: Vec<_> =
            parallel::on_cores(|| sources.par_iter().with_max_len(1).filter_map(obtain).collect());
        for (source, object) in objects {
            self.compiled.insert(source, object.transpose().ok_or(Changed)?);
        }
        Ok(())
    }

    fn object(&self, source: &Path) -> Option<&Object> {
        self.compiled.get(source)?.as_ref().ok()
    }

    fn complaint(&self, source: &Path) -> Option<&Complaint> {
        self.compiled.get(source)?.as_ref().err()?.downcast_ref()
    }

    /// The error of the first of these that failed, and not of the fastest.
    fn take_error(&mut self, sources: &[PathBuf]) -> Option<Error> {
        let has_failed = |source: &&PathBuf| self.compiled.get(*source).is_some_and(Result::is_err);
        let source = sources.iter().find(has_failed)?;
        let shown =
            if *source == self.plan.platform.api { &self.plan.layout.header } else { source };
        Some(
            self.compiled
                .remove(source)?
                .err()?
                .context(format!("cannot compile {}", shown.display())),
        )
    }

    /// The linker takes an `offered` source only for a symbol that it needs.
    fn link(&self, required: &[PathBuf], offered: &[PathBuf]) -> Result<Linked> {
        let objects = [required, offered]
            .map(|sources| sources.iter().filter_map(|it| self.object(it)).collect::<Vec<_>>());
        let [required, offered] = objects
            .each_ref()
            .map(|all| all.iter().map(|it| it.path.as_path()).collect::<Vec<_>>());
        let flags = &self.plan.platform.link_flags;
        let entry = self.cache.entry("library", (self.compiler, flags, &required, &offered))?;
        let link = |output: &Path| self.compiler.link(flags, &required, &offered, output);
        let path = parallel::on_cores(|| entry.file(&self.plan.platform.output, link))?;
        let inputs = objects.iter().flatten().flat_map(|it| &it.inputs).cloned().collect();
        Ok(Linked { path, entry, inputs })
    }
}

/// The word that a source which defines `symbol` must hold: `b` for `a::b(int)`.
fn own_name(symbol: &str) -> Option<&str> {
    let name = symbol.split(['(', '<', '[']).next()?;
    let word = name.rsplit(|letter| !is_identifier_letter(letter)).find(|word| !word.is_empty())?;
    // Apple's linker shows a C function with an underscore.
    let is_prefixed = cfg!(target_os = "macos") && word == symbol;
    Some(word.strip_prefix('_').filter(|_| is_prefixed).unwrap_or(word))
}
