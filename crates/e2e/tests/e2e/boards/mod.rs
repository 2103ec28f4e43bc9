//! The boards. A test that needs one's toolchain is ignored, and `make boards` runs it.

mod avr;
mod esp;
mod rollover;
