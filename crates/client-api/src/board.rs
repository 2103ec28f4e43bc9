//! What a client is built for.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Board {
    /// The computer that runs the suite.
    #[default]
    Host,
    Esp8266,
    Esp32,
    Avr,
}

impl Board {
    pub const ALL: [Self; 4] = [Self::Host, Self::Esp8266, Self::Esp32, Self::Avr];

    /// The most that its `size_t` holds.
    pub fn largest_size(self) -> u64 {
        match self {
            Self::Host => u64::MAX,
            Self::Esp8266 | Self::Esp32 => u32::MAX.into(),
            Self::Avr => u16::MAX.into(),
        }
    }

    /// As the command line and ledgers spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Esp8266 => "esp8266",
            Self::Esp32 => "esp32",
            Self::Avr => "avr",
        }
    }
}
