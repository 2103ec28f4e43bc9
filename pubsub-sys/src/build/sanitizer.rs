//! The environment in which a process that was built without sanitizers can load a library with them.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::cache::Cache;
use super::compiler::Compiler;

/// Symbolising costs twenty times as much as the crash, so it is left to whoever shows a report.
const COMMON_OPTIONS: &str = "symbolize=0:abort_on_error=0:color=never:fast_unwind_on_fatal=1";

/// The handle finds leaks itself. A small quarantine keeps forks cheap and memory flat. The
/// library's `new` is built on `malloc`, and two builds of it may be loaded at once.
const ASAN_OPTIONS: &str = "detect_leaks=0:print_legend=0:detect_odr_violation=0:\
    alloc_dealloc_mismatch=0:allocator_may_return_null=1:handle_abort=1:handle_sigill=1:\
    quarantine_size_mb=8:fast_unwind_on_malloc=1:malloc_context_size=10:\
    detect_stack_use_after_return=0:intercept_tls_get_addr=0";

pub fn environment(compiler: &Compiler, cache: &Cache) -> Result<Vec<(OsString, OsString)>> {
    let present = |files: &Vec<PathBuf>| files.iter().all(|file| file.is_file());
    let preloads = cache.remember(("preloads", compiler), present, || preloads(compiler))?;
    let preload = if cfg!(target_os = "macos") { "DYLD_INSERT_LIBRARIES" } else { "LD_PRELOAD" };
    Ok(vec![
        (preload.into(), env::join_paths(preloads)?),
        ("ASAN_OPTIONS".into(), format!("{COMMON_OPTIONS}:{ASAN_OPTIONS}").into()),
        ("UBSAN_OPTIONS".into(), format!("{COMMON_OPTIONS}:print_stacktrace=1").into()),
        ("LSAN_OPTIONS".into(), "detect_leaks=0".into()),
    ])
}

fn preloads(compiler: &Compiler) -> Result<Vec<PathBuf>> {
    let find = |name: &str| {
        // For a file that it does not have, a compiler prints the bare name.
        let path = PathBuf::from(compiler.ask(&format!("-print-file-name={name}")).ok()?);
        (path.is_absolute() && path.is_file()).then_some(path)
    };
    let names = if compiler.is_clang() {
        vec![
            format!("libclang_rt.asan-{}.so", consts::ARCH),
            "libclang_rt.asan.so".to_owned(),
            "libclang_rt.asan_osx_dynamic.dylib".to_owned(),
        ]
    } else {
        vec![format!("libasan{}", consts::DLL_SUFFIX)]
    };
    let Some(runtime) = names.iter().find_map(|name| find(name)) else {
        bail!(
            "the AddressSanitizer runtime ({}) of {} is missing: install it (libasan and libubsan \
             for g++, compiler-rt for clang++), or run with --no-sanitize",
            names[0],
            compiler.version
        );
    };
    // ASan looks up the real __cxa_throw as it starts, so the C++ runtime must be there by then.
    Ok([runtime].into_iter().chain(find("libstdc++.so.6")).collect())
}
