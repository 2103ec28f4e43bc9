//! The units that a recipe comes to, and the flags for each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::core_headers::CoreHeaders;
use super::define::define_flags;
use super::layout::Layout;
use super::platform::{Platform, joined};
use super::recipe::{Recipe, Source};
use super::{defects, listing};

/// What the Arduino IDE defines, as of its version 1.8.19.
const ARDUINO: &str = "ARDUINO=10819";

/// A file to compile. Its hash covers all but the contents of files, and the compiler.
#[derive(Hash)]
pub struct Unit {
    pub source: PathBuf,
    pub flags: Vec<OsString>,
    /// The headers on the include path: a new one may shadow another, with no file having changed.
    visible: Vec<PathBuf>,
}

impl Unit {
    /// One that sees none of the library's headers.
    pub fn new(source: PathBuf, flags: Vec<OsString>) -> Self {
        Self { source, flags, visible: Vec::new() }
    }
}

pub struct Plan {
    pub layout: Layout,
    /// The folders that the recipe adds to the include path.
    pub given_includes: Vec<PathBuf>,
    pub platform: Platform,
    /// The platform's sources, `api` first.
    pub our_sources: Vec<PathBuf>,
    /// The copies of the reference client that are used.
    pub bundled: Vec<Entry>,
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
        let platform = Platform::of(recipe, core, compiler, cache)?;

        let mut flags = platform.flags.clone();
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
        let arduino = (!core.hides_arduino).then(|| ARDUINO.to_owned());
        let all = arduino
            .into_iter()
            .chain(platform.defines.clone())
            .chain(layout.flags.defines.clone())
            .chain(defines);
        flags.extend(define_flags(&all.collect::<Vec<_>>())?);
        flags.extend(layout.flags.others.iter().map(OsString::from));
        for name in &layout.flags.forced_headers {
            let own = Some(layout.root.join(name)).filter(|file| file.is_file());
            flags.extend(["-include".into(), own.unwrap_or_else(|| name.into()).into()]);
        }
        flags.extend(platform.library_flags.iter().cloned());

        let asked = [compiler.dialect(), layout.flags.dialect.as_deref()];
        let newer = asked.into_iter().flatten().find(|dialect| dialect.contains("++2"));
        let mut cpp_flags = platform.cpp_flags.clone();
        cpp_flags.push(newer.unwrap_or(platform.dialect).into());

        Ok(Self {
            given_includes: includes.split_off(layout.includes.len()),
            our_sources: [std::slice::from_ref(&platform.api), &platform.sources[..]].concat(),
            layout,
            platform,
            bundled,
            flags,
            cpp_flags,
            visible,
        })
    }

    /// How `source` is compiled, be it the library's or ours.
    pub fn unit(&self, source: &Path) -> Unit {
        let platform = &self.platform;
        let (is_api, is_ours) =
            (source == platform.api, platform.sources.iter().any(|it| it == source));
        let source = source.to_owned();
        let mut flags = if is_ours { &platform.flags } else { &self.flags }.clone();
        if source.extension().is_some_and(|extension| extension == "c") {
            flags.extend(["-xc".into(), "-std=gnu11".into()]);
        } else if is_ours {
            flags.extend(["-xc++".into(), platform.dialect.into()]);
        } else {
            flags.extend(["-xc++".into()].into_iter().chain(self.cpp_flags.iter().cloned()));
        }
        if is_api {
            flags.extend(platform.api_flags.iter().cloned());
            flags.extend(client_flags(&self.layout));
        }
        Unit { source, flags, visible: if is_ours { Vec::new() } else { self.visible.clone() } }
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
