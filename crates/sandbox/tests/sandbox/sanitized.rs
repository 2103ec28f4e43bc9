//! Real reports, from the C++ compiler's own sanitizer runtime.

use std::ffi::CString;
use std::process::Command;

use conform_sandbox::FaultKind::{Crash, Memory};
use conform_sandbox::{Workers, symbolize};

use crate::jobs::{Job, Step};

fn compiler() -> Command {
    Command::new(std::env::var_os("CXX").unwrap_or("c++".into()))
}

fn answer(argument: &str) -> String {
    String::from_utf8(compiler().arg(argument).output().unwrap().stdout).unwrap().trim().to_owned()
}

pub fn reports_are_classified_and_symbolized() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("my (é) lib.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sandbox/faulty.cpp");
    let flags = "-shared -fPIC -g1 -O0 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all";
    assert!(
        compiler()
            .args(flags.split(' '))
            .arg(source)
            .arg("-o")
            .arg(&library)
            .status()
            .unwrap()
            .success()
    );
    let runtime = match answer("--version").contains("clang") {
        true => format!("libclang_rt.asan-{}.so", std::env::consts::ARCH),
        false => "libasan.so".to_owned(),
    };
    let workers = Workers::new(vec![
        ("LD_PRELOAD".into(), answer(&format!("-print-file-name={runtime}")).into()),
        ("ASAN_OPTIONS".into(), "symbolize=0".into()),
        ("UBSAN_OPTIONS".into(), "symbolize=0:print_stacktrace=1".into()),
    ]);

    let load = Step::Load(CString::new(library.to_str().unwrap()).unwrap());
    for (function, kind, summary, shown) in [
        (
            c"overflow",
            Memory,
            "AddressSanitizer: heap-buffer-overflow, READ of size 256",
            &["faulty.cpp:14", "allocated by"][..],
        ),
        (
            c"use_after_free",
            Memory,
            "AddressSanitizer: heap-use-after-free, WRITE of size 1",
            &["freed by", "    release"],
        ),
        (c"wrap", Memory, "UndefinedBehaviorSanitizer: signed integer overflow", &["    wrap "]),
        (c"wild", Crash, "AddressSanitizer: SEGV", &["last words", "    wild "]),
        (c"recurse", Crash, "AddressSanitizer: stack-overflow", &["    recurse", "    ..."]),
        (c"leak_and_exit", Crash, "exited with status", &[]),
    ] {
        let run = vec![Step::Print("noise\n".to_owned(), 400_000), Step::Call(function.into())];
        let ended = workers.run::<_, String>(&Job { prepare: vec![load.clone()], run }).unwrap();
        let report = symbolize(ended.output.rsplit("noise\n").next().unwrap());
        let fault = ended.fault.unwrap();
        assert!(fault.kind == kind && fault.summary.starts_with(summary), "{fault:?}\n{report}");
        assert!(shown.iter().all(|text| report.contains(text)), "{report}");
        assert!(
            !report.contains("+0x") && !report.contains("Shadow") && report.lines().count() < 25,
            "{report}"
        );
    }
}
