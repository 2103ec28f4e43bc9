//! A build is reused exactly when nothing that went into it has changed.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;

use client_api::*;
use pubsub_sys::*;
use rstest::rstest;
use tempfile::TempDir;

use crate::support::{HEADER, Recorder, folder, load, recipe, toolchain, utf16};

const SOURCE: &str = "#include \"PubSubClient.h\"
    #include <value.h>
    int PubSubClient::state() { return VALUE + 0; }";

/// A library whose `state()` is the `VALUE` of a header in another folder.
struct Project {
    folder: TempDir,
    recipe: Recipe,
}

impl Project {
    fn new() -> Self {
        let folder = folder(&[
            ("lib/PubSubClient.h", HEADER),
            ("lib/PubSubClient.cpp", SOURCE),
            ("sdk/value.h", "#define VALUE 1 // IN_THE_SDK"),
        ]);
        let includes = vec![folder.path().join("sdk")];
        Self { recipe: Recipe { includes, ..recipe(&folder.path().join("lib"), &[]) }, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Keeps the time stamp of a file that is already there.
    fn save(&self, name: &str, contents: &str) {
        let stamp = self.path(name).metadata().and_then(|about| about.modified());
        fs::write(self.path(name), contents).unwrap();
        if let Ok(stamp) = stamp {
            File::open(self.path(name)).unwrap().set_modified(stamp).unwrap();
        }
    }

    fn state(&self, toolchain: &Toolchain) -> i64 {
        let library = load(&toolchain.build(&self.recipe).unwrap().path);
        Recorder::with_client(library).1.call(&Call::from(Extension::State)).unwrap()
    }

    /// A toolchain whose compiler is this shell script, run in the project's folder.
    fn wrap_compiler(&self, script: &str) -> Toolchain {
        let wrapper = self.path("wrapper");
        self.save("wrapper.sh", &format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\n{script}"));
        // Copied by another process: a file that we had open could still be busy in a forked child.
        let mut copy = std::process::Command::new("cp");
        assert!(copy.arg(self.path("wrapper.sh")).arg(&wrapper).status().unwrap().success());
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        Toolchain::new(&self.path("cache"), Some(&wrapper)).unwrap()
    }

    /// The files that [`LOGGING`] has seen made since the last look.
    fn made(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("log")).unwrap();
        self.save("log", "");
        let made = |line: &str| {
            let output = Path::new(line.rsplit_once(" -o ")?.1).file_name()?.to_str()?;
            Some(if line.contains(" -shared ") { "link" } else { output }.to_owned())
        };
        log.lines().filter_map(made).collect()
    }
}

const LOGGING: &str = "echo \"$*\" >> log; exec c++ \"$@\"";

#[rstest]
#[case::source("lib/PubSubClient.cpp", &SOURCE.replace("+ 0", "+ 1"))]
#[case::outside_header("sdk/value.h", "#define VALUE 2 // IN_THE_SDK")]
#[case::shadowing_header("lib/value.h", "#define VALUE 2")]
fn sees_an_edit_that_keeps_the_time_stamp(#[case] file: &str, #[case] contents: &str) {
    let project = Project::new();
    assert_eq!(project.state(&toolchain()), 1);
    project.save(file, contents);
    assert_eq!(project.state(&toolchain()), 2);
}

#[rstest]
#[case::beside_the_library("", "\"../config.h\"", "config.h")]
#[case::in_a_new_folder("", "<board/pins.def>", "sdk/board/pins.def")]
#[case::named_by_a_macro("#define CONFIG \\\n \"../config.h\"", "CONFIG", "config.h")]
fn sees_a_header_that_was_asked_for_come_and_go(
    #[case] before: &str,
    #[case] name: &str,
    #[case] file: &str,
) {
    let project = Project::new();
    let asks = format!(
        "{before}\n#if __has_include({name})\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"
    );
    project.save("sdk/value.h", &asks);
    assert_eq!(project.state(&toolchain()), 1);
    fs::create_dir_all(project.path(file).parent().unwrap()).unwrap();
    project.save(file, "");
    assert_eq!(project.state(&toolchain()), 2);
    fs::remove_file(project.path(file)).unwrap();
    assert_eq!(project.state(&toolchain()), 1);
}

#[test]
fn sees_a_header_appear_in_a_folder_that_only_the_compiler_knows() {
    let project = Project::new();
    let toolchain = project.wrap_compiler("exec c++ -I\"$PWD/later\" \"$@\"");
    assert_eq!(project.state(&toolchain), 1);
    fs::create_dir(project.path("later")).unwrap();
    project.save("later/value.h", "#define VALUE 2");
    assert_eq!(project.state(&toolchain), 2);
}

#[rstest]
#[case::source("lib/PubSubClient.cpp", SOURCE)]
#[case::header("sdk/value.h", "#define VALUE 1")]
fn a_file_in_utf16_is_named(#[case] file: &str, #[case] text: &str) {
    let project = Project::new();
    fs::write(project.path(file), utf16(&format!("\u{feff}{text}"))).unwrap();
    let error = format!("{:#}", toolchain().build(&project.recipe).unwrap_err());
    assert!(error.contains(file) && error.contains("UTF-16") && error.len() < 1000, "{error}");
}

#[test]
fn a_define_may_hold_spaces() {
    let mut project = Project::new();
    project.save("sdk/value.h", "#define VALUE (TYPE)(sizeof TEXT + SUM + LESS(3))");
    let defines = [r#"TEXT="a\" -DB=2""#, "TYPE=unsigned int", "SUM=1'000 - 900", "LESS(D)=(5 -D)"];
    project.recipe.defines = defines.map(String::from).into();
    assert_eq!(project.state(&toolchain()), 111);
}

#[test]
fn compiles_no_more_than_it_must() {
    let project = Project::new();
    let toolchain = project.wrap_compiler(LOGGING);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(project.state(&toolchain), 1));
        }
    });
    let mut made = project.made();
    let count = made.len();
    made.sort();
    made.dedup();
    assert_eq!(made.len(), count, "concurrent builds share their work");

    fs::write(project.path("lib/PubSubClient.cpp"), SOURCE).unwrap();
    project.state(&toolchain);
    assert!(project.made().is_empty());

    project.save("lib/PubSubClient.cpp", &SOURCE.replace("+ 0", "+ 4"));
    assert_eq!(project.state(&toolchain), 5);
    assert_eq!(project.made(), ["PubSubClient.o", "link"]);
    assert_eq!(fs::read_dir(project.path("lib")).unwrap().count(), 2);

    project.state(&project.wrap_compiler(&format!("{LOGGING} -funsigned-char")));
    assert_eq!(project.made().len(), count, "another compiler shares nothing");
}

#[test]
fn a_header_saved_during_the_compile_is_not_missed() {
    let project = Project::new();
    project.save("pending", "#define VALUE 2");
    let toolchain = project.wrap_compiler(
        "c++ \"$@\" || exit
        case \"$*\" in *PubSubClient.cpp*) [ ! -e pending ] || mv pending sdk/value.h; esac",
    );
    assert_eq!(project.state(&toolchain), 2);
}

#[test]
fn a_compiler_with_its_own_linker_is_not_given_the_systems_gold() {
    let project = Project::new();
    let toolchain = project.wrap_compiler(
        "case \"$*\" in *-print-prog-name=ld) echo \"$PWD/ld\"; exit;; *-fuse-ld=*) exit 1; esac
        exec c++ \"$@\"",
    );
    assert_eq!(project.state(&toolchain), 1);
}

#[test]
fn compiles_c_beside_cpp() {
    let project = Project::new();
    project.save("lib/helper.c", "#include <Arduino.h>\nint helper() { int new = 9; return new; }");
    project.save("sdk/value.h", "extern \"C\" int helper();\n#define VALUE helper()");
    assert_eq!(project.state(&toolchain()), 9);
}

#[test]
fn mentions_whole_words_of_the_library_alone() {
    let project = Project::new();
    let built = toolchain().build(&project.recipe).unwrap();
    let words = ["VALUE", "VAL", "IN_THE_SDK", "MQTT_MAX_TRANSFER_SIZE"];
    assert_eq!(words.map(|word| built.mentions(word)), [true, false, false, false]);
}

#[rstest]
#[case::compile("int broken = misspelt;", "PLAIN", "misspelt")]
#[case::link("", "PLAIN", "PubSubClient::state()")]
#[case::define(SOURCE, "-o x", "is not a define")]
#[case::two_defines(SOURCE, "A=1 -DB=2", "give \"-DB=2\" on its own")]
#[case::two_bare_defines(SOURCE, "A=\"x\" B=2", "give \"B=2\" on its own")]
#[case::a_list_of_defines(SOURCE, "A=1,B=2", "give \"B=2\" on its own")]
#[case::a_define_and_a_flag(SOURCE, "A=1 -UB", "give \"-UB\" on its own")]
#[case::a_macro_and_a_define(SOURCE, "A(x) -DB=2", "is not a define")]
#[case::endless_errors(&"int a = b;\n".repeat(500), "PLAIN", "PubSubClient.cpp:1:9: error")]
fn a_failed_build_says_why(#[case] source: &str, #[case] define: &str, #[case] words: &str) {
    let mut project = Project::new();
    project.save("lib/PubSubClient.cpp", source);
    project.recipe.defines.push(define.into());
    let error = format!("{:#}", toolchain().build(&project.recipe).unwrap_err());
    assert!(error.contains(words) && error.lines().count() < 8, "{error}");
}

#[test]
fn a_missing_sanitizer_runtime_is_named() {
    let project = Project::new();
    let toolchain = project.wrap_compiler("echo libasan.so");
    assert!(
        toolchain
            .worker_env(&Recipe::new(Source::Bundled, true))
            .unwrap_err()
            .to_string()
            .contains("runtime")
    );
    assert!(toolchain.worker_env(&Recipe::new(Source::Bundled, false)).unwrap().is_empty());
}
