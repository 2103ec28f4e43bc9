//! How bytes and times are written in timelines.

use std::fmt::{self, Display, Formatter};

use crate::Millis;

/// Runs shorter than this are easier to read spelled out.
const SHORTEST_RUN: usize = 20;
const EXCERPT_BYTES: usize = 40;

/// `length` bytes of the repeating alphabet: filler in which a slip of position shows.
/// It is written `abc(length)`.
pub fn abc(length: usize) -> String {
    let mut filler = "abcdefghijklmnopqrstuvwxyz".repeat(length / 26 + 1);
    filler.truncate(length);
    filler
}

enum Piece<'a> {
    Alphabet(usize),
    Repeat(u8, usize),
    Literal(&'a [u8]),
}

/// The run that `bytes` starts with, if any, and its length.
fn leading_run(bytes: &[u8]) -> Option<(Piece<'static>, usize)> {
    let alphabet = bytes.iter().zip((b'a'..=b'z').cycle()).take_while(|(a, b)| *a == b).count();
    let repeat = bytes.iter().take_while(|byte| **byte == bytes[0]).count();
    if alphabet >= SHORTEST_RUN {
        Some((Piece::Alphabet(alphabet), alphabet))
    } else {
        (repeat >= SHORTEST_RUN).then(|| (Piece::Repeat(bytes[0], repeat), repeat))
    }
}

fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        bytes.first()?;
        let (piece, length) = leading_run(bytes).unwrap_or_else(|| {
            let next_run = (1..bytes.len()).find(|&at| leading_run(&bytes[at..]).is_some());
            let length = next_run.unwrap_or(bytes.len());
            (Piece::Literal(&bytes[..length]), length)
        });
        bytes = &bytes[length..];
        Some(piece)
    })
}

/// Bytes in full, as hex: `30 05 00 01 61 abc(300) ff*64`.
pub struct Hex<'a>(pub &'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut gap = "";
        let mut word =
            |text: fmt::Arguments| write!(f, "{}{text}", std::mem::replace(&mut gap, " "));
        pieces(self.0).try_for_each(|piece| match piece {
            Piece::Alphabet(length) => word(format_args!("abc({length})")),
            Piece::Repeat(byte, count) => word(format_args!("{byte:02x}*{count}")),
            Piece::Literal(bytes) => bytes.iter().try_for_each(|b| word(format_args!("{b:02x}"))),
        })
    }
}

/// Bytes in full, as one word of text: `"a/b\x00"+abc(300)+"z"*64`.
pub struct Text<'a>(pub &'a [u8]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("\"\"");
        }
        pieces(self.0).enumerate().try_for_each(|(index, piece)| {
            f.write_str(if index == 0 { "" } else { "+" })?;
            match piece {
                Piece::Alphabet(length) => write!(f, "abc({length})"),
                Piece::Repeat(byte, count) => write!(f, "\"{}\"*{count}", byte.escape_ascii()),
                Piece::Literal(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            }
        })
    }
}

fn shortened(f: &mut Formatter, full: String, bytes: usize) -> fmt::Result {
    match full.get(..3 * EXCERPT_BYTES - 1) {
        Some(start) if start.len() < full.len() => write!(f, "{start} ... ({bytes} bytes)"),
        _ => f.write_str(&full),
    }
}

/// [`Hex`], cut to fit a line.
pub struct Excerpt<'a>(pub &'a [u8]);

impl Display for Excerpt<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        shortened(f, Hex(self.0).to_string(), self.0.len())
    }
}

/// [`Text`], cut to fit a line.
pub struct Quote<'a>(pub &'a [u8]);

impl Display for Quote<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        shortened(f, Text(self.0).to_string(), self.0.len())
    }
}

/// A span of time: `15s` or `15001ms`.
pub struct Span(pub Millis);

impl Display for Span {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            ms if ms > 0 && ms % 1000 == 0 => write!(f, "{}s", ms / 1000),
            ms => write!(f, "{ms}ms"),
        }
    }
}

/// Declares an enum whose every variant has a name in text, which it prints as.
#[macro_export]
macro_rules! named {
    ($(#[$meta:meta])* pub enum $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $type { $($(#[$doc])* #[doc = ""] #[doc = $name] #[serde(rename = $name)] $variant,)* }

        impl $type {
            /// Every variant, after its name.
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$variant),)*];

            /// Its name in text.
            pub fn name(self) -> &'static str { Self::NAMED[self as usize].0 }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.pad(self.name()) }
        }
    };
}
