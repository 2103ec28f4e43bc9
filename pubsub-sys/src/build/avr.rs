//! A build for an Arduino Uno, against the real core, and the simulator that runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::assembly::Changed;
use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::files::Snapshot;
use super::object::Object;
use super::plan::Unit;
use super::platform::{Platform, joined};
use super::recipe::{Recipe, Sketch};
use super::{embedded, parallel};
use crate::ffi::SIMULATOR;

const ADVICE: &str =
    "--board avr needs the Debian packages gcc-avr, avr-libc, arduino-core-avr and libsimavr-dev";
const DEBIANS_CORE: &str = "/usr/share/arduino/hardware/arduino/avr";
const CORE_VARIABLE: &str = "PUBSUB_CONFORM_AVR_CORE";

const CHIP: &str = "-mmcu=atmega328p";
const DIALECT: &str = "-std=gnu++11";
/// Those of the core's `platform.txt` and `boards.txt`, but for `-flto`.
const IDE_FLAGS: [&str; 12] = [
    CHIP,
    "-Os",
    "-w",
    "-fpermissive",
    "-fno-exceptions",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-threadsafe-statics",
    "-DF_CPU=16000000L",
    "-DARDUINO_AVR_UNO",
    "-DARDUINO_ARCH_AVR",
    // Debian's core needs it, and its compiler defines it only for C.
    "-DDECIMAL_DIG=__DECIMAL_DIG__",
];
/// The simulator sees to pointers. These are the other checks that gcc 5.4 has.
const UBSAN: &str = "-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,bounds,bool,enum,vla-bound,return,unreachable";
/// All the memory that the processor can address. The top of the RAM stays unused, so that
/// `NULL[-1]` is a fault.
const MEMORY: &str = "-Wl,--defsym=__TEXT_REGION_LENGTH__=128K,--defsym=__DATA_REGION_LENGTH__=0xfe00,--defsym=__stack=0xfeff";

/// The core but for its timer and its `main`, which are ours, and what needs interrupts.
const CORE_SOURCES: [&str; 11] = [
    "HardwareSerial.cpp",
    "HardwareSerial0.cpp",
    "IPAddress.cpp",
    "Print.cpp",
    "Stream.cpp",
    "WMath.cpp",
    "WString.cpp",
    "abi.cpp",
    "new.cpp",
    "wiring_analog.c",
    "wiring_digital.c",
];

#[derive(Debug)]
pub struct Tools {
    pub compiler: Compiler,
    pub simulator: PathBuf,
    _in_use: Entry,
}

impl Tools {
    /// `host` builds the simulator.
    pub fn find(host: &Compiler, cache: &Cache) -> Result<Self> {
        let find = || {
            let compiler = Compiler::plain("avr-g++")?;
            let has_libc = Path::new(&compiler.ask("-print-file-name=libc.a")?).is_absolute();
            ensure!(has_libc, "avr-g++ has no C library");
            core()?;
            let source = embedded::unpack("avr", cache)?;
            let flags = ["-O2", "-fPIC", "-fno-sanitize=all"].map(OsString::from);
            let object = obtain(source.folder.join("simulator.cpp"), flags.into(), host, cache)?;
            let entry = cache.entry("simulator", &object.path)?;
            let flags = ["-shared", "-fno-sanitize=all", "-lsimavr"].map(OsString::from);
            let simulator =
                entry.file(SIMULATOR, |to| host.link(&flags, &[&object.path], &[], to))?;
            Ok(Self { compiler, simulator, _in_use: entry })
        };
        find().context(ADVICE)
    }

    /// Puts the simulator beside a firmware, where whoever loads that looks for it.
    pub fn equip(&self, firmware: &Entry) -> Result<()> {
        firmware.mirror(&self.simulator)
    }
}

pub fn platform(recipe: &Recipe, compiler: &Compiler, cache: &Cache) -> Result<Platform> {
    let (own, glue) = (embedded::unpack("avr", cache)?, embedded::unpack("glue", cache)?);
    let (core, is_for_cases) = (core()?, recipe.sketch == Sketch::Cases);
    // With `-flto` a fault could not be placed in the library, and each edit would compile everything.
    let mode = if is_for_cases { "-gdwarf-2" } else { "-flto" };
    let mut flags: Vec<OsString> =
        IDE_FLAGS.into_iter().chain([mode]).map(OsString::from).collect();
    flags.extend(["cores/arduino", "variants/standard"].map(|it| joined("-I", core.join(it))));
    let (archive, archived) = archive(&core, &flags, compiler, cache)?;

    let mut link_flags =
        [CHIP, "-Os", "-w", mode, "-Wl,--gc-sections", MEMORY].map(OsString::from).to_vec();
    link_flags.extend([archive.into(), "-lm".into()]);
    let mut sources = vec![own.folder.join("hooks.cpp")];
    let (mut api, mut api_flags) = (own.folder.join("footprint.cpp"), Vec::new());
    match recipe.sketch {
        Sketch::Cases => {
            api = glue.folder.join("api.cpp");
            // g++ reports an implicit copy of a flag that is not set yet, which does no harm.
            api_flags.push("-fno-sanitize=bool,enum".into());
            sources.extend(["board.cpp", "self_check.cpp"].map(|name| own.folder.join(name)));
            sources.push(glue.folder.join("planted.cpp"));
            flags.push(joined("-iquote", &glue.folder));
            let checks = [UBSAN, "-fno-sanitize-recover=all"].map(OsString::from);
            flags.extend(checks.into_iter().filter(|_| recipe.sanitize));
            // Only the host refers to these.
            let kept = ["api", "exercise_shim", "plant_overflow", "plant_undefined", "plant_leak"];
            link_flags.extend(kept.map(|name| joined("-Wl,--undefined=psc_", name)));
        }
        Sketch::Footprint => {}
        Sketch::Bare => api_flags.push("-DPSC_BARE".into()),
    }
    Ok(Platform {
        flags,
        dialect: DIALECT,
        library_flags: Vec::new(),
        cpp_flags: Vec::new(),
        api_flags,
        defines: Vec::new(),
        api,
        sources,
        ours: vec![own, glue, archived],
        link_flags,
        output: "avr.elf".into(),
    })
}

fn core() -> Result<PathBuf> {
    let named = env::var_os(CORE_VARIABLE).filter(|path| !path.is_empty());
    let core = named.map_or(DEBIANS_CORE.into(), PathBuf::from);
    let found =
        core.canonicalize().ok().filter(|core| core.join("cores/arduino/Arduino.h").is_file());
    found.with_context(|| {
        format!("no AVR core is in {} ({CORE_VARIABLE} names another folder)", core.display())
    })
}

/// The core as an archive, as the IDE makes it: only what a sketch uses is linked.
fn archive(
    core: &Path,
    flags: &[OsString],
    compiler: &Compiler,
    cache: &Cache,
) -> Result<(PathBuf, Entry)> {
    let compile = |name: &&str| {
        let language =
            if name.ends_with(".c") { ["-xc", "-std=gnu11"] } else { ["-xc++", DIALECT] };
        let flags = [flags, &language.map(OsString::from)].concat();
        obtain(core.join("cores/arduino").join(name), flags, compiler, cache)
    };
    let objects: Vec<_> =
        parallel::on_cores(|| CORE_SOURCES.par_iter().map(compile).collect::<Result<_>>())?;
    let paths: Vec<_> = objects.iter().map(|object| &object.path).collect();
    let entry = cache.entry("core", &paths)?;
    let archive = entry.file("core.a", |draft| {
        // The archiver takes an empty file for a broken archive.
        fs::remove_file(draft)?;
        let made = Command::new("avr-gcc-ar").arg("rcs").arg(draft).args(&paths).output();
        let made = made.context("cannot run avr-gcc-ar")?;
        ensure!(
            made.status.success(),
            "avr-gcc-ar failed: {}",
            String::from_utf8_lossy(&made.stderr)
        );
        Ok(())
    })?;
    Ok((archive, entry))
}

fn obtain(
    source: PathBuf,
    flags: Vec<OsString>,
    compiler: &Compiler,
    cache: &Cache,
) -> Result<Object> {
    let unit = Unit::new(source, flags);
    Ok(Object::obtain(&unit, compiler, cache, &Snapshot::default())?.ok_or(Changed)?)
}
