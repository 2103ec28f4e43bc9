//! A library that leaks, runs out of memory, throws, forks or strays is caught.

use std::env;
use std::process::Command;

use client_api::*;
use pubsub_sys::*;
use rstest::rstest;

use crate::support::{Recorder, fixture, library, load, publish, recipe, subscribe, toolchain};

fn unruly() -> std::rc::Rc<Handle> {
    Recorder::with_client(library("unruly", &[])).1
}

#[rstest]
#[case("keep", 1, vec![])]
#[case("tidy", 2, vec![])]
#[case("catch", -1, vec![])]
#[case("leak", 0, vec![1, 2, 3, 4, 5, 8])]
#[case("hoard", 31, vec![1 << 20; 31])]
fn the_heap_is_accounted_for(#[case] deed: &str, #[case] result: i64, #[case] leaks: Vec<usize>) {
    let handle = unruly();
    assert_eq!(handle.call(&subscribe(deed)), Ok(result));
    assert_eq!(handle.finish(), leaks);
    assert!(handle.finish().is_empty());
}

#[test]
fn the_nth_allocation_fails_once() {
    let handle = unruly();
    let keep = || handle.call(&subscribe("keep")).unwrap();
    assert_eq!(keep(), 1);
    handle.fail_allocation(2);
    assert_eq!([keep(), keep(), keep()], [1, 0, 1]);
    assert_eq!(handle.allocations(), 4);
    assert!(handle.finish().is_empty());
}

#[test]
fn random_numbers_repeat_for_each_handle() {
    let draw =
        |handle: std::rc::Rc<Handle>| [(); 2].map(|()| handle.call(&subscribe("random")).unwrap());
    let first = draw(unruly());
    assert_ne!(first[0], first[1]);
    assert_eq!(first, draw(unruly()));
}

/// The variables that make this test binary a sanitized worker.
const LIBRARY: &str = "PUBSUB_SYS_TEST_LIBRARY";
const DEED: &str = "PUBSUB_SYS_TEST_DEED";

fn work(path: &str, deed: &str) {
    let (_, handle) = Recorder::with_client(load(path.as_ref()));
    let flash = |text| {
        handle.call(&Call::Publish(
            Publish { text, ..publish("x") }.progmem(client_api::Memory::Flash),
        ))
    };
    // SAFETY: this process is there to die of it.
    let check = |check| unsafe { handle.self_check(check) };
    match deed {
        "shim" => assert_eq!(check(SelfCheck::Shim), 0),
        "plant overflow" => _ = check(SelfCheck::Overflow),
        "plant undefined" => _ = check(SelfCheck::Undefined),
        "plant leak" => _ = check(SelfCheck::Leak),
        "copy" => {
            assert_eq!(handle.call(&Call::from(Extension::CopyClient { keep_copy: true })), Ok(1))
        }
        "flash as RAM" => _ = flash(true),
        "flash overread" => _ = flash(false),
        _ => _ = handle.call(&subscribe(deed)),
    }
    eprintln!("leaked {:?}", handle.finish());
}

#[test]
fn a_sanitized_worker_reports() {
    if let (Ok(path), Ok(deed)) = (env::var(LIBRARY), env::var(DEED)) {
        return work(&path, &deed);
    }
    let toolchain = toolchain();
    let built = toolchain.build(&Recipe { sanitize: true, ..recipe(&fixture("unruly"), &[]) });
    let built = built.unwrap();
    for (deed, survives, report) in [
        ("shim", true, "leaked []"),
        ("tidy", true, "leaked []"),
        ("catch", true, "leaked []"),
        ("copy", true, "leaked []"),
        ("index null", false, "SEGV"),
        ("plant leak", true, "leaked [24]"),
        ("plant overflow", false, "heap-buffer-overflow"),
        ("plant undefined", false, "signed integer overflow"),
        ("flash as RAM", false, "use-after-poison"),
        ("flash overread", false, "heap-buffer-overflow"),
        ("overread", false, "heap-buffer-overflow"),
        ("throw", false, "the library threw an exception: out of sorts"),
        ("fork", false, "the library called fork()"),
    ] {
        let mut worker = Command::new(env::current_exe().unwrap());
        worker.args(["--exact", "faults::a_sanitized_worker_reports", "--nocapture"]);
        worker
            .envs(toolchain.worker_env(&Recipe::new(Source::Bundled, true)).unwrap())
            .env(LIBRARY, &built.path)
            .env(DEED, deed);
        let output = worker.output().unwrap();
        let words = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() == survives && words.contains(report), "{deed}: {words}");
    }
}
