//! The units that a recipe comes to, and the flags for each.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::define::define_flags;
use super::layout::{self, Layout};
use super::recipe::{Recipe, Source};
use super::{defects, embedded};

/// These follow the user's `CXXFLAGS`, and so win. The level is pinned because it changes verdicts.
/// Beside checking bounds, the assertions keep `std::string`, and so its allocations, in the object.
const FLAGS: [&str; 8] = [
    "-O0",
    // On clang++'s DWARF 5, gold crashes instead of naming an undefined function.
    "-gdwarf-4",
    "-g1",
    "-fPIC",
    "-pipe",
    "-fexceptions",
    "-fno-omit-frame-pointer",
    "-D_GLIBCXX_ASSERTIONS",
];

/// The one unit of ours that includes the library's header.
const API_UNIT: &str = "api.cpp";

/// A file to compile. Its hash covers all but the contents of files, and the compiler.
#[derive(Hash)]
pub struct Unit {
    pub source: PathBuf,
    pub flags: Vec<OsString>,
    /// The headers on the include path: a new one may shadow another, with no file having changed.
    visible: Vec<PathBuf>,
}

pub struct Plan {
    pub layout: Layout,
    /// The library's own, which take longest, come first.
    pub units: Vec<Unit>,
    pub link_flags: Vec<OsString>,
    /// The shim and the glue.
    pub ours: [Entry; 2],
    /// The copies of the reference client that are used.
    pub bundled: Vec<Entry>,
}

impl Plan {
    pub fn new(recipe: &Recipe, compiler: &Compiler, cache: &Cache) -> Result<Self> {
        let mut defines = recipe.defines.clone();
        let (layout, bundled) = match &recipe.source {
            Source::Folder(folder) => (Layout::find(folder)?, Vec::new()),
            Source::Bundled => {
                defines.retain(|define| !defects::is_defect(define));
                defects::unpack(&recipe.defines, cache)?
            }
        };
        let (shim, glue) = (embedded::unpack("shim", cache)?, embedded::unpack("glue", cache)?);

        let mut our_flags: Vec<OsString> = FLAGS.map(OsString::from).into();
        our_flags.extend(sanitizer_flags(recipe.sanitize));
        our_flags.push(joined("-I", &shim.folder));

        let mut flags = our_flags.clone();
        let mut visible = Vec::new();
        for folder in layout.includes.iter().chain(&recipe.includes) {
            let found = folder.canonicalize().ok().filter(|folder| folder.is_dir());
            let folder =
                found.with_context(|| format!("no include folder {}", folder.display()))?;
            flags.push(joined("-I", &folder));
            visible.extend(layout::headers(&folder));
        }
        flags.extend(define_flags(&defines)?);
        flags.extend((!recipe.check_dynamic_types).then(|| "-fno-sanitize=vptr".into()));
        // clang++ alone reports indexing NULL, which would give that crash another kind in a ledger.
        flags.extend(compiler.is_clang().then(|| "-fno-sanitize=pointer-overflow".into()));

        let mut units: Vec<_> =
            layout.sources.iter().map(|file| Unit::new(file, &flags, &visible)).collect();
        // g++ alone reports an implicit copy of a flag that is not set yet, which does no harm.
        flags.push("-fno-sanitize=bool,enum".into());
        let api = glue.folder.join(API_UNIT);
        units.push(Unit::new(&api, &flags, &visible));
        for folder in [&shim.folder, &glue.folder] {
            let independent = layout::sources(folder, 1)?.into_iter().filter(|file| *file != api);
            units.extend(independent.map(|file| Unit::new(&file, &our_flags, &[])));
        }
        let link_flags = link_flags(recipe.sanitize, &glue.folder, compiler, cache)?;
        Ok(Self { layout, units, link_flags, ours: [shim, glue], bundled })
    }
}

impl Unit {
    fn new(source: &Path, flags: &[OsString], visible: &[PathBuf]) -> Self {
        let is_c = source.extension().is_some_and(|extension| extension == "c");
        let language = if is_c { ["-xc", "-std=gnu11"] } else { ["-xc++", "-std=c++17"] };
        let flags = flags.iter().cloned().chain(language.map(OsString::from)).collect();
        Self { source: source.to_owned(), flags, visible: visible.to_vec() }
    }
}

fn sanitizer_flags(sanitize: bool) -> impl Iterator<Item = OsString> {
    let flags: &[&str] = match sanitize {
        true => &["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DPSC_SANITIZE"],
        false => &["-fno-sanitize=all"],
    };
    flags.iter().map(OsString::from)
}

fn link_flags(
    sanitize: bool,
    glue: &Path,
    compiler: &Compiler,
    cache: &Cache,
) -> Result<Vec<OsString>> {
    let mut flags: Vec<OsString> = vec!["-shared".into(), "-ldl".into()];
    flags.extend(sanitizer_flags(sanitize));
    if sanitize && compiler.is_clang() {
        flags.push("-shared-libsan".into());
    }
    if cfg!(target_os = "macos") {
        flags.push("-Wl,-exported_symbol,_psc_*".into());
        return Ok(flags);
    }
    // A function that is declared but never defined is an error, as it is by default on a Mac.
    flags.push("-Wl,-z,defs".into());
    flags.extend(["-Xlinker".into(), joined("--version-script=", glue.join("exports.map"))]);
    // Despite that script, gold exports malloc, because the C++ runtime refers to it.
    flags.push("-Wl,-Bsymbolic-functions".into());
    // Every edit pays for a link, and gold takes less than half the time.
    if compiler.may_use_gold(cache)? {
        flags.push("-fuse-ld=gold".into());
    }
    Ok(flags)
}

fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].into_iter().collect()
}
