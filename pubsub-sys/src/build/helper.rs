//! The 32-bit program that loads a 32-bit build.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::cache::{Cache, Entry};
use super::compiler::Compiler;
use super::platform::joined;
use super::{embedded, sanitizer};

/// Its file's name, beside each such build. The sandbox leaves its frames out of reports.
pub const HELPER: &str = "pubsub-helper";
/// That of such a build.
pub const EXTENSION_32: &str = "so32";

const FLAGS: [&str; 6] =
    ["-m32", "-O2", "-std=gnu++17", "-fno-omit-frame-pointer", "-fno-sanitize=all", "-g0"];

pub struct Helper(Entry);

impl Helper {
    /// Fails, and says what to install, if the compiler cannot make 32-bit programs.
    pub fn obtain(sanitize: bool, compiler: &Compiler, cache: &Cache) -> Result<Self> {
        let (own, glue) = (embedded::unpack("helper", cache)?, embedded::unpack("glue", cache)?);
        let entry =
            cache.entry("program", (compiler, sanitize, FLAGS, &own.folder, &glue.folder))?;
        let make = |output: &Path| {
            let mut flags: Vec<OsString> = FLAGS.map(OsString::from).into();
            flags.push(joined("-I", &glue.folder));
            let scratch = tempfile::tempdir()?;
            let object = scratch.path().join("main.o");
            compiler.compile(&own.folder.join("main.cpp"), &flags, &object)?;
            let mut flags = vec!["-m32".into(), "-ldl".into(), "-fno-sanitize=all".into()];
            if sanitize {
                flags.extend(sanitizer::runtime_flags_32(compiler)?);
            }
            compiler.link(&flags, &[&object], &[], output)
        };
        // The compiler's own words go on lines of their own, after one that is enough.
        entry.file(HELPER, make).map_err(|error| {
            anyhow!(
                "{} cannot build for 32 bits. That needs x86-64 Linux, and Debian's package \
                 g++-multilib (for clang++, libclang-rt-dev too)\n{error:#}",
                compiler.version
            )
        })?;
        Ok(Self(entry))
    }

    /// Puts it beside the build in `library`.
    pub fn place(&self, library: &Entry) -> Result<()> {
        library.mirror(&self.0.folder.join(HELPER))
    }
}
