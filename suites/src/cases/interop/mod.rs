//! Cases whose broker is a real one, for `--interop`.

pub mod mosquitto;
