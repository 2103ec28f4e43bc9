fn main() {
    // The cc crate needs the target when the suite runs, long after cargo has gone.
    let target = std::env::var("TARGET").expect("cargo sets TARGET");
    println!("cargo::rustc-env=PUBSUB_SYS_TARGET={target}");
    // The C++ is embedded, and include_dir cannot tell cargo about new files.
    println!("cargo::rerun-if-changed=cpp");
}
