//! A user's folder, and runs of the binary in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Duration;

use conform_harness::Catalog;

use pubsub_sys::ReferenceClient;
use serde_json::Value;
use tempfile::TempDir;

pub const GREEN: i32 = 0;
pub const RED: i32 = 101;
pub const COULD_NOT_RUN: i32 = 2;

/// The first line of the function that every plain `publish` goes through.
const IN_PUBLISH: &str = "  if (!mayStartPacket() || !maySendTopic(topic) ||";

/// The line of `connection.cpp` that sends DISCONNECT, without which a library has F-11.
pub const SENDS_DISCONNECT: &str = "if (mayStartPacket()) transmit(farewell, sizeof farewell);";

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| pubsub_conform::program().catalog);

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Cargo names a binary's path only to the tests of its own package.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let found =
        test.ancestors().map(|folder| folder.join("pubsub-conform")).find(|it| it.is_file());
    found.expect("`cargo build` has made the binary")
}

/// Whether this comes to hold within half a minute.
#[must_use]
pub fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    })
}

/// A zombie that nobody reaps, as in a container, has ended all the same.
pub fn is_running(pid: &str) -> bool {
    let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", pid])).text;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

pub struct User(TempDir);

impl User {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a copy of the reference client in `lib`, as a user's own library.
    pub fn with_library() -> Self {
        let user = Self::new();
        user.copy_reference("lib");
        user
    }

    pub fn copy_reference(&self, folder: &str) {
        self.copy_with_defects(folder, &[]);
    }

    /// Writes the reference client with the defects of these findings.
    pub fn copy_with_defects(&self, folder: &str, findings: &[&str]) {
        let defines: Vec<_> = findings.iter().map(|id| pubsub_conform::defect_define(id)).collect();
        self.copy_with_patches(folder, &defines);
    }

    pub fn copy_with_patches(&self, folder: &str, defines: &[impl AsRef<str>]) {
        ReferenceClient::new(defines).unwrap().write(&self.path(folder)).unwrap();
    }

    /// What `--report out` wrote.
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("out/report.json")).unwrap()
    }

    /// Gives the library in `folder` the defect of F-11 whenever the macro `SILENT` is true.
    pub fn plant_silent_switch(&self, folder: &str) {
        let switched = format!("\n#if !SILENT\n{SENDS_DISCONNECT}\n#endif");
        self.edit(&format!("{folder}/connection.cpp"), SENDS_DISCONNECT, &switched);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} does not hold {from:?}:\n{text}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// Makes the library in `lib` run this C++ at the start of every `publish`.
    pub fn plant_in_publish(&self, code: &str) {
        self.edit("lib/requests.cpp", IN_PUBLISH, &format!("  {code}\n{IN_PUBLISH}"));
        let headers =
            "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n#include \"names.h\"";
        self.edit("lib/requests.cpp", "#include \"names.h\"", headers);
    }

    /// The binary with these arguments, written as in a shell.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(binary());
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Any program, with this folder as its own and a cache that the tests share.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("PUBSUBCLIENT_DIR");
        command.env_remove("PUBSUB_CONFORM_FINDINGS");
        command.env("PUBSUB_CONFORM_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// How a run ended, and all that it printed.
pub struct Run {
    pub status: Option<i32>,
    pub text: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self { status: output.status.code(), text }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "{words:?} is not in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "{words:?} is in:\n{}", self.text);
        self
    }

    /// The cases whose line ends in this result: `ok`, `FAILED` or `ignored`.
    pub fn cases(&self, result: &str) -> BTreeSet<&str> {
        let lines =
            self.text.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
        let wanted = lines.filter(|(_, ending)| ending.starts_with(result));
        wanted.filter_map(|(start, _)| start.split_whitespace().last()).collect()
    }
}

pub fn entry<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry[key] == value).unwrap()
}

pub fn statements_with(report: &Value, verdict: &str) -> usize {
    report["statements"].as_array().unwrap().iter().filter(|row| row["verdict"] == verdict).count()
}
