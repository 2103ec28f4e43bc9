//! A build by the host's compiler, in which our shim stands in for the Arduino core.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::cache::Cache;
use super::compiler::Compiler;
use super::core_headers::CoreHeaders;
use super::helper::EXTENSION_32;
use super::platform::{Platform, joined};
use super::recipe::Recipe;
use super::{embedded, esp, listing};

/// The level is pinned because it changes verdicts.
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

/// A board has neither the x87's wide floats, nor the macro `i386`.
const FLAGS_32: [&str; 4] = ["-m32", "-msse2", "-mfpmath=sse", "-Ui386"];

/// The oldest that the glue can be compiled in. Boards use GNU dialects.
const DIALECT: &str = "-std=gnu++17";
/// The shim's folder of headers that only some boards have. The user's own come before them.
const BOARD_HEADERS: &str = "board";

pub fn platform(
    recipe: &Recipe,
    core: &CoreHeaders,
    compiler: &Compiler,
    cache: &Cache,
) -> Result<Platform> {
    let (shim, glue) = (embedded::unpack("shim", cache)?, embedded::unpack("glue", cache)?);
    let mut flags: Vec<OsString> = FLAGS.map(OsString::from).into();
    flags.extend(sanitizer_flags(recipe.sanitize));
    flags.push(joined("-I", &shim.folder));
    let mut link_flags = link_flags(recipe.sanitize, &glue.folder, compiler, cache)?;
    let mut output = "library.so".to_owned();
    if recipe.has_32_bits() {
        flags.extend(FLAGS_32.map(OsString::from));
        link_flags.push("-m32".into());
        output = format!("{}.{EXTENSION_32}", recipe.board.name());
    }
    let esp = esp::Core::of(recipe.board);
    flags.extend(esp.iter().flat_map(|_| esp::FLAGS).map(OsString::from));

    let mut library_flags = vec!["-idirafter".into(), shim.folder.join(BOARD_HEADERS).into()];
    let checks_casts = recipe.check_dynamic_types && !core.allows_downcasts;
    library_flags.extend((!checks_casts).then(|| "-fno-sanitize=vptr".into()));
    // clang++ alone reports indexing NULL, which would give that crash another kind in a ledger.
    library_flags.extend(compiler.is_clang().then(|| "-fno-sanitize=pointer-overflow".into()));

    // C++17 dropped `register`, which the dialects of boards still have.
    let mut cpp_flags = vec!["-Wno-register".into()];
    cpp_flags.extend(core.forced.iter().flat_map(|name| ["-include".into(), name.into()]));

    let api = glue.folder.join("api.cpp");
    let mut sources = Vec::new();
    for folder in [&shim.folder, &glue.folder] {
        sources.extend(listing::sources(folder, 1)?.into_iter().filter(|it| *it != api));
    }
    Ok(Platform {
        flags,
        dialect: esp.as_ref().map_or(DIALECT, |core| core.dialect),
        library_flags,
        cpp_flags,
        // g++ alone reports an implicit copy of a flag that is not set yet, which does no harm.
        api_flags: vec!["-fno-sanitize=bool,enum".into()],
        defines: esp.iter().flat_map(|core| core.defines).map(ToString::to_string).collect(),
        api,
        sources,
        link_flags,
        ours: vec![shim, glue],
        output,
    })
}

/// Whether `file` is the shim's `WiFiClient.h`.
pub fn is_wifi_client_header(file: &Path, platform: &Platform) -> bool {
    platform.ours.iter().any(|ours| file == ours.folder.join(BOARD_HEADERS).join("WiFiClient.h"))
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
