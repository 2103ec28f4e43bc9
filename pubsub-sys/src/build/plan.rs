//! The units that a recipe comes to, and the flags for each.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::core_headers::CoreHeaders;
use super::define::define_flags;
use super::layout::Layout;
use super::recipe::{Recipe, Source};
use super::{defects, embedded, listing};

/// These follow the user's `CXXFLAGS`, and so win. The level is pinned because it changes verdicts.
/// Beside checking bounds, the assertions keep `std::string`, and so its allocations, in the object.
const FLAGS: [&str; 10] = [
    "-O0",
    // On clang++'s DWARF 5, gold crashes instead of naming an undefined function.
    "-gdwarf-4",
    "-g1",
    "-fPIC",
    "-pipe",
    "-fexceptions",
    "-fno-omit-frame-pointer",
    "-D_GLIBCXX_ASSERTIONS",
    // A GNU dialect defines these on a host, and not on a board.
    "-Ulinux",
    "-Uunix",
];

/// The oldest that the glue can be compiled in. Boards use GNU dialects.
const DIALECT: &str = "-std=gnu++17";
/// What the Arduino IDE defines, as of its version 1.8.19.
const ARDUINO: &str = "ARDUINO=10819";
/// The shim's folder of headers that only some boards have. The user's own come before them.
const BOARD_HEADERS: &str = "board";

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
    /// The folders that the recipe adds to the include path.
    pub given_includes: Vec<PathBuf>,
    /// The sources of the shim and the glue, `api` first.
    pub our_sources: Vec<PathBuf>,
    pub api: PathBuf,
    pub link_flags: Vec<OsString>,
    /// The shim and the glue.
    pub ours: [Entry; 2],
    /// The copies of the reference client that are used.
    pub bundled: Vec<Entry>,
    our_flags: Vec<OsString>,
    /// For the library's sources and `api`.
    flags: Vec<OsString>,
    /// For those of them that are C++.
    cpp_flags: Vec<OsString>,
    visible: Vec<PathBuf>,
}

impl Plan {
    pub fn new(
        recipe: &Recipe,
        core: &CoreHeaders,
        compiler: &Compiler,
        cache: &Cache,
    ) -> Result<Self> {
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
        let mut includes = Vec::new();
        for folder in layout.includes.iter().chain(&recipe.includes) {
            let found = folder.canonicalize().ok().filter(|folder| folder.is_dir());
            let folder =
                found.with_context(|| format!("no include folder {}", folder.display()))?;
            flags.push(joined("-I", &folder));
            visible.extend(listing::headers(&folder));
            includes.push(folder);
        }
        flags.extend(["-idirafter".into(), shim.folder.join(BOARD_HEADERS).into()]);
        let arduino = (!core.hides_arduino).then(|| ARDUINO.to_owned());
        let all = arduino.into_iter().chain(layout.flags.defines.clone()).chain(defines);
        flags.extend(define_flags(&all.collect::<Vec<_>>())?);
        flags.extend(layout.flags.others.iter().map(OsString::from));
        for name in &layout.flags.forced_headers {
            let own = Some(layout.root.join(name)).filter(|file| file.is_file());
            flags.extend(["-include".into(), own.unwrap_or_else(|| name.into()).into()]);
        }
        let checks_casts = recipe.check_dynamic_types && !core.allows_downcasts;
        flags.extend((!checks_casts).then(|| "-fno-sanitize=vptr".into()));
        // clang++ alone reports indexing NULL, which would give that crash another kind in a ledger.
        flags.extend(compiler.is_clang().then(|| "-fno-sanitize=pointer-overflow".into()));

        let asked = [compiler.dialect(), layout.flags.dialect.as_deref()];
        let newer = asked.into_iter().flatten().find(|dialect| dialect.contains("++2"));
        // C++17 dropped `register`, which the dialects of boards still have.
        let mut cpp_flags = vec![newer.unwrap_or(DIALECT).into(), "-Wno-register".into()];
        cpp_flags.extend(core.forced.iter().flat_map(|name| ["-include".into(), name.into()]));

        let api = glue.folder.join(API_UNIT);
        let mut our_sources = vec![api.clone()];
        for folder in [&shim.folder, &glue.folder] {
            our_sources.extend(listing::sources(folder, 1)?.into_iter().filter(|it| *it != api));
        }
        Ok(Self {
            given_includes: includes.split_off(layout.includes.len()),
            link_flags: link_flags(recipe.sanitize, &glue.folder, compiler, cache)?,
            layout,
            our_sources,
            api,
            ours: [shim, glue],
            bundled,
            our_flags,
            flags,
            cpp_flags,
            visible,
        })
    }

    pub fn wifi_client_header(&self) -> PathBuf {
        self.ours[0].folder.join(BOARD_HEADERS).join("WiFiClient.h")
    }

    /// How `source` is compiled, be it the library's or ours.
    pub fn unit(&self, source: &Path) -> Unit {
        let is_api = source == self.api;
        let source = source.to_owned();
        if !is_api && self.our_sources.contains(&source) {
            let flags = [&self.our_flags[..], &["-xc++".into(), DIALECT.into()]].concat();
            return Unit { source, flags, visible: Vec::new() };
        }
        let mut flags = self.flags.clone();
        if source.extension().is_some_and(|extension| extension == "c") {
            flags.extend(["-xc".into(), "-std=gnu11".into()]);
        } else {
            flags.extend(["-xc++".into()].into_iter().chain(self.cpp_flags.iter().cloned()));
        }
        if is_api {
            // g++ alone reports an implicit copy of a flag that is not set yet, which does no harm.
            flags.push("-fno-sanitize=bool,enum".into());
            flags.extend(client_flags(&self.layout));
        }
        Unit { source, flags, visible: self.visible.clone() }
    }
}

/// Tells `api.cpp` what to include, and what to test.
fn client_flags(Layout { header, class, .. }: &Layout) -> Vec<OsString> {
    let header = header.file_name().unwrap_or_default().display();
    let arguments = if class.is_template { "<>" } else { "" };
    let mut flags = vec![
        format!("-DPSC_HEADER=\"{header}\"").into(),
        format!("-DPSC_CLASS={}{arguments}", class.name).into(),
    ];
    flags.extend(
        (!class.namespace.is_empty()).then(|| joined("-DPSC_NAMESPACE=", &class.namespace)),
    );
    flags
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
