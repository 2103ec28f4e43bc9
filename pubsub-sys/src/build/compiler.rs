//! Finding the C++ compiler, and running it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;
use std::{env, iter};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use which::which;

use super::cache::Cache;
use super::complaint::Complaint;
use super::files::{changed_at, refuse_wide_text};
use super::flag_files::FlagFiles;

/// How much of what a failed compiler says is read. The first errors are the cause of the rest.
const LONGEST_COMPLAINT: usize = 32 << 10;

/// Variables that change what a compiler does without showing on its command line.
const SEARCH_VARIABLES: [&str; 6] =
    ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "SDKROOT"];

/// What the cc crate makes of `CXX` and `CXXFLAGS`.
#[derive(Debug, Hash, Serialize, Deserialize)]
struct Invocation {
    program: OsString,
    arguments: Vec<OsString>,
}

/// Its hash is the compiler's identity.
#[derive(Debug, Hash)]
pub struct Compiler {
    invocation: Invocation,
    pub version: String,
    /// When each program on the command line last changed: a wrapper can, under the same version.
    programs_changed: Vec<SystemTime>,
    flag_files: FlagFiles,
    search_paths: [Option<OsString>; 6],
}

impl Compiler {
    pub fn find(cache: &Cache, named: Option<&Path>) -> Result<Self> {
        // cc runs the compiler twice to learn its family, which takes longer than a cached build.
        let read_by_cc = |name: &OsStr| {
            let name = name.to_string_lossy();
            name.contains("CXX") || name.contains("CC_") || name == "PATH"
        };
        let settings: BTreeMap<_, _> =
            env::vars_os().filter(|(name, _)| read_by_cc(name)).collect();
        let invocation =
            cache.remember(("invocation", named, settings), |_| true, || ask_cc(named))?;
        Self::new(invocation).context("a C++17 compiler is needed; CXX names it")
    }

    /// A compiler for another machine, to which `CXX` and `CXXFLAGS` do not apply.
    pub fn plain(program: &str) -> Result<Self> {
        Self::new(Invocation { program: program.into(), arguments: Vec::new() })
    }

    fn new(invocation: Invocation) -> Result<Self> {
        let words = iter::once(&invocation.program).chain(&invocation.arguments);
        let programs = words.take_while(|word| !word.as_encoded_bytes().starts_with(b"-"));
        let programs_changed = programs.filter_map(|name| changed_at(&which(name).ok()?)).collect();
        let mut compiler = Self {
            flag_files: FlagFiles::named_by(&invocation.arguments),
            invocation,
            version: String::new(),
            programs_changed,
            search_paths: SEARCH_VARIABLES.map(env::var_os),
        };
        let version = compiler.ask("--version")?;
        compiler.version = version.lines().next().unwrap_or_default().to_owned();
        Ok(compiler)
    }

    /// What the compiler prints when given only this option.
    pub fn ask(&self, option: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(self.command().arg(option))?.stdout).trim().to_owned())
    }

    /// Where its own library of this name is, when it has these flags.
    pub fn own_file(&self, name: &str, flags: &[&str]) -> Option<PathBuf> {
        let said =
            self.run(self.command().args(flags).arg(format!("-print-file-name={name}"))).ok()?;
        // For a file that it does not have, a compiler prints the bare name.
        let path = PathBuf::from(String::from_utf8_lossy(&said.stdout).trim());
        (path.is_absolute() && path.is_file()).then_some(path)
    }

    /// Whether it is clang, under whatever name.
    pub fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    /// The last `-std=` of `CXX` and `CXXFLAGS`.
    pub fn dialect(&self) -> Option<&str> {
        let arguments = self.invocation.arguments.iter().filter_map(|argument| argument.to_str());
        arguments.rev().find(|argument| argument.starts_with("-std="))
    }

    /// Whether gold is installed beside this compiler's own linker, and `CXXFLAGS` chooses no
    /// other. A compiler that brings its own binutils may pass options that the system's gold lacks.
    pub fn may_use_gold(&self, cache: &Cache) -> Result<bool> {
        let chooses = |flag: &OsString| flag.as_encoded_bytes().starts_with(b"-fuse-ld=");
        let own = cache.remember(("linker", self), |_| true, || self.ask("-print-prog-name=ld"))?;
        let has_gold = which(own).is_ok_and(|ld| ld.with_file_name("ld.gold").exists());
        Ok(has_gold && !self.invocation.arguments.iter().any(chooses))
    }

    /// Every folder that is searched for headers, even if it is missing, and then those of them
    /// that are not the compiler's own.
    pub fn include_folders(
        &self,
        flags: &[OsString],
        cache: &Cache,
    ) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let list = |options: &[&str]| -> Result<Vec<PathBuf>> {
            let mut command = self.command();
            // It lists them first, so a forced include that then fails does no harm.
            command.args(flags).args(options).args(["-E", "-v", "/dev/null"]);
            let said = String::from_utf8_lossy(&command.output()?.stderr).into_owned();
            let (before, listed) = said.split_once("search starts here:").unwrap_or_default();
            let missing = before.lines().filter_map(|line| {
                line.strip_prefix("ignoring nonexistent directory \"")?.strip_suffix('"')
            });
            let listed = listed.lines().take_while(|line| *line != "End of search list.");
            let listed = listed.filter_map(|line| line.strip_prefix(' '));
            Ok(missing.chain(listed).map(PathBuf::from).collect())
        };
        let find = || Ok((list(&[])?, list(&["-nostdinc"])?));
        cache.remember(("include folders", self, flags), |_| true, find)
    }

    /// Also lists the files that it read, beside the object with the extension `d`.
    pub fn compile(&self, source: &Path, flags: &[OsString], object: &Path) -> Result<()> {
        refuse_wide_text(source)?;
        let mut command = self.command();
        command.args(flags).args(["-MD", "-MT", "object", "-MF"]);
        command.arg(object.with_extension("d")).arg("-c").arg(source).arg("-o").arg(object);
        self.run(&mut command)?;
        Ok(())
    }

    /// Of `offered`, it takes only those that define a symbol that is needed.
    pub fn link(
        &self,
        flags: &[OsString],
        objects: &[&Path],
        offered: &[&Path],
        output: &Path,
    ) -> Result<()> {
        let mut command = self.command();
        command.args(objects);
        let scratch = tempfile::tempdir_in(output.parent().unwrap_or(output))?;
        if !offered.is_empty() {
            let archive = scratch.path().join("offered.a");
            // With `q`, two objects may have one name.
            let mut archiver = Command::new(self.ask("-print-prog-name=ar")?);
            self.run(archiver.arg("qcs").arg(&archive).args(offered))?;
            command.arg(archive);
        }
        command.args(flags).arg("-o").arg(output);
        self.run(&mut command).context("cannot link the library")?;
        Ok(())
    }

    /// Fails with the command's own words.
    fn run(&self, command: &mut Command) -> Result<Output> {
        let program = command.get_program().display().to_string();
        let output = command.output().with_context(|| format!("cannot run {program}"))?;
        self.flag_files.check_unchanged()?;
        if output.status.success() {
            return Ok(output);
        }
        let shown = &output.stderr[..output.stderr.len().min(LONGEST_COMPLAINT)];
        let words = String::from_utf8_lossy(shown);
        let blamed: BTreeSet<_> =
            words.lines().filter_map(|line| Some(line.split_once(':')?.0)).collect();
        blamed
            .into_iter()
            .map(Path::new)
            .filter(|file| file.is_file())
            .try_for_each(refuse_wide_text)?;
        let heading = format!("{program} failed ({})", output.status);
        bail!(Complaint { heading, words: words.into_owned() })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.invocation.program);
        command.args(&self.invocation.arguments).env("LC_ALL", "C");
        command
    }
}

fn ask_cc(named: Option<&Path>) -> Result<Invocation> {
    let target = env!("PUBSUB_SYS_TARGET");
    let scratch = tempfile::tempdir()?;
    let mut build = cc::Build::new();
    build.cpp(true).target(target).host(target).opt_level(0).debug(false).out_dir(scratch.path());
    build.no_default_flags(true).inherit_rustflags(false).shell_escaped_flags(true);
    build.cargo_metadata(false).cargo_warnings(false).warnings(false);
    if let Some(named) = named {
        build.compiler(named);
    }
    let command = build.try_get_compiler().context("cannot find a C++ compiler")?.to_command();
    let mut arguments: Vec<_> = command.get_args().map(OsStr::to_owned).collect();
    // cc adds either -Wall, which buries errors, or -w, which overrides the user's own warnings.
    if let Some(added) = arguments.iter().position(|argument| argument == "-w") {
        arguments.remove(added);
    }
    Ok(Invocation { program: command.get_program().to_owned(), arguments })
}
