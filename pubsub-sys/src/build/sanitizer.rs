//! The environment in which a process that was built without sanitizers can load a library with them.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::cache::Cache;
use super::compiler::Compiler;
use super::platform::joined;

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
    let preload = (preload.into(), env::join_paths(preloads)?);
    Ok([preload].into_iter().chain(options()).collect())
}

pub fn options() -> [(OsString, OsString); 3] {
    [
        ("ASAN_OPTIONS".into(), format!("{COMMON_OPTIONS}:{ASAN_OPTIONS}").into()),
        ("UBSAN_OPTIONS".into(), format!("{COMMON_OPTIONS}:print_stacktrace=1").into()),
        ("LSAN_OPTIONS".into(), "detect_leaks=0".into()),
    ]
}

/// Links a 32-bit program with the runtime that a 32-bit library needs to be there first.
pub fn runtime_flags_32(compiler: &Compiler) -> Result<Vec<OsString>> {
    let runtime = runtime(compiler, "i386", &["-m32"])?;
    let mut flags = vec!["-fsanitize=address".into(), "-Xlinker".into()];
    flags.push(joined("-rpath=", runtime.parent().unwrap_or(&runtime)));
    flags.extend(compiler.is_clang().then(|| "-shared-libsan".into()));
    Ok(flags)
}

fn preloads(compiler: &Compiler) -> Result<Vec<PathBuf>> {
    let runtime = runtime(compiler, consts::ARCH, &[])?;
    // ASan looks up the real __cxa_throw as it starts, so the C++ runtime must be there by then.
    Ok([runtime].into_iter().chain(compiler.own_file("libstdc++.so.6", &[])).collect())
}

fn runtime(compiler: &Compiler, architecture: &str, flags: &[&str]) -> Result<PathBuf> {
    let names = if compiler.is_clang() {
        vec![
            format!("libclang_rt.asan-{architecture}.so"),
            "libclang_rt.asan.so".to_owned(),
            "libclang_rt.asan_osx_dynamic.dylib".to_owned(),
        ]
    } else {
        vec![format!("libasan{}", consts::DLL_SUFFIX)]
    };
    let Some(runtime) = names.iter().find_map(|name| compiler.own_file(name, flags)) else {
        bail!(
            "the AddressSanitizer runtime ({}) of {} is missing: install it (libasan and libubsan \
             for g++, compiler-rt for clang++), or run with --no-sanitize",
            names[0],
            compiler.version
        );
    };
    Ok(runtime)
}
