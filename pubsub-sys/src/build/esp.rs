//! How the Arduino cores for the ESP8266 (version 3.1) and the ESP32 (version 3) compile a library.

use client_api::Board;

pub struct Core {
    pub dialect: &'static str,
    pub defines: &'static [&'static str],
}

/// Their compilers have an unsigned `char`, and know of no operating system.
pub const FLAGS: [&str; 6] =
    ["-funsigned-char", "-U__linux__", "-U__linux", "-U__gnu_linux__", "-U__unix__", "-U__unix"];

impl Core {
    pub fn of(board: Board) -> Option<Self> {
        match board {
            Board::Esp8266 => Some(Self {
                dialect: "-std=gnu++17",
                defines: &[
                    "ESP8266",
                    "ARDUINO_ARCH_ESP8266",
                    "__ets__",
                    "ICACHE_FLASH",
                    "F_CPU=80000000L",
                ],
            }),
            Board::Esp32 => Some(Self {
                dialect: "-std=gnu++2a",
                defines: &[
                    "ESP32=ESP32",
                    "ARDUINO_ARCH_ESP32",
                    "ESP_PLATFORM",
                    "CORE_DEBUG_LEVEL=0",
                    "F_CPU=240000000L",
                ],
            }),
            Board::Host | Board::Avr => None,
        }
    }
}
