//! The lasting ways in which real `Client`s differ from the plain link, and whose they are.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::notation::Span;

/// Something that a real `Client`, or its board, always does. Unlike a
/// [`Fault`](crate::Fault), it lasts for every connection. Each code is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quirk {
    /// `flush()` discards the input that is waiting.
    FlushDropsInput,
    /// Output waits for `flush()`, a look for input or a full buffer. `stop()` discards it.
    HoldsOutput,
    /// With no input, a block read gives 0 in place of -1.
    BlockReadGivesZero,
    /// Once the far end has gone, `connected()` is false although bytes are unread.
    ClosesBeforeRead,
    /// A failed `connect()` gives this code.
    ConnectFailsWith(i16),
    /// A failed read gives this code, and ends the connection.
    ReadFailsWith(i16),
    /// `available()` gives this code once, when the far end has gone and all has been read.
    AvailableFailsWith(i16),
    /// A write of which an open link takes nothing gives this code, made unsigned.
    WriteFailsWith(i16),
    /// `connect()` takes this long.
    DialTakes(Millis),
    /// Every write takes this long.
    WriteTakes(Millis),
    /// A write that falls short on an open link takes this long.
    ShortWriteTakes(Millis),
    /// A look for input that finds none lets other tasks run.
    PollYields,
    /// `yield()` and `delay(0)` do not let the task run that feeds the watchdog.
    YieldStarves,
}

impl Quirk {
    /// Those of the ESP8266 core's `WiFiClient` that cost no time.
    pub const ESP8266: &[Self] =
        &[Self::BlockReadGivesZero, Self::ClosesBeforeRead, Self::PollYields];
    /// Those of the ESP32 core's `NetworkClient` that cost no time.
    pub const ESP32: &[Self] = &[
        Self::FlushDropsInput,
        Self::BlockReadGivesZero,
        Self::ClosesBeforeRead,
        Self::YieldStarves,
    ];

    /// Its name in a scenario.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The boards and libraries whose `Client` has it.
    pub fn seen_on(self) -> &'static str {
        self.row().1
    }

    fn row(self) -> (&'static str, &'static str) {
        use Quirk::*;
        match self {
            FlushDropsInput => ("flush-drops-input", "ESP32"),
            HoldsOutput => ("holds-output", "SSLClient"),
            BlockReadGivesZero => {
                ("block-read-gives-zero", "ESP8266, ESP32, Pico W, WiFiNINA and TinyGSM")
            }
            ClosesBeforeRead => ("closes-before-read", "ESP8266, ESP32 and Pico W"),
            ConnectFailsWith(_) => ("connect-fails-with", "Ethernet 1.x"),
            ReadFailsWith(_) => ("read-fails-with", "ESP32 with TLS"),
            AvailableFailsWith(_) => ("available-fails-with", "older ESP32 cores with TLS"),
            WriteFailsWith(_) => ("write-fails-with", "TinyGSM"),
            DialTakes(_) => ("dial-takes", "ESP8266 and ESP32 with TLS, and TinyGSM"),
            WriteTakes(_) => ("write-takes", "ESP8266 and ESP32 with TLS, and TinyGSM"),
            ShortWriteTakes(_) => ("short-write-takes", "ESP8266, ESP32 and Pico W"),
            PollYields => ("poll-yields", "ESP8266"),
            YieldStarves => ("yield-starves", "ESP32"),
        }
    }
}

impl Display for Quirk {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        use Quirk::*;
        write!(f, "quirk {}", self.name())?;
        match *self {
            ConnectFailsWith(code)
            | ReadFailsWith(code)
            | AvailableFailsWith(code)
            | WriteFailsWith(code) => write!(f, " {code}"),
            DialTakes(time) | WriteTakes(time) | ShortWriteTakes(time) => {
                write!(f, " {}", Span(time))
            }
            _ => Ok(()),
        }
    }
}

/// Those that a link has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Quirks {
    pub flush_drops_input: bool,
    pub holds_output: bool,
    pub block_read_gives_zero: bool,
    pub closes_before_read: bool,
    pub connect_code: Option<i16>,
    pub read_code: Option<i16>,
    pub available_code: Option<i16>,
    pub write_code: Option<i16>,
    pub dial_time: Millis,
    pub write_time: Millis,
    pub short_write_time: Millis,
    pub poll_yields: bool,
    pub yield_starves: bool,
}

impl Quirks {
    pub fn add(&mut self, quirk: Quirk) {
        use Quirk::*;
        match quirk {
            FlushDropsInput => self.flush_drops_input = true,
            HoldsOutput => self.holds_output = true,
            BlockReadGivesZero => self.block_read_gives_zero = true,
            ClosesBeforeRead => self.closes_before_read = true,
            ConnectFailsWith(code) => self.connect_code = Some(code),
            ReadFailsWith(code) => self.read_code = Some(code),
            AvailableFailsWith(code) => self.available_code = Some(code),
            WriteFailsWith(code) => self.write_code = Some(code),
            DialTakes(time) => self.dial_time = time,
            WriteTakes(time) => self.write_time = time,
            ShortWriteTakes(time) => self.short_write_time = time,
            PollYields => self.poll_yields = true,
            YieldStarves => self.yield_starves = true,
        }
    }
}
