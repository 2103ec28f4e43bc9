//! The rows of Wireshark, `hexdump -C`, `xxd`, `od` and `tcpdump`: an offset, bytes, and their text.

use super::Result;
use super::capture::is_whole_packets;
use super::reader::Reader;

/// No tool puts more bytes in a row.
const WIDEST_ROW: usize = 64;

#[derive(Default)]
pub struct Rows<'a> {
    bytes: Vec<u8>,
    first: Option<Reader<'a>>,
    /// The offset of the first byte.
    origin: usize,
    last_width: usize,
    /// A `*` has said that the last row repeats up to the next offset.
    repeats: Option<Reader<'a>>,
    /// Something shows that the first word was an offset, and not bytes.
    confirmed: bool,
    /// The first row is one in which a captured frame can still have headers.
    may_hold_headers: bool,
}

impl<'a> Rows<'a> {
    /// Takes the rest of the line if it is a row. Once a dump has begun, it must be.
    pub fn read(&mut self, r: &mut Reader<'a>) -> Result<()> {
        let (start, begun) = (r.clone(), self.first.is_some());
        if begun && r.eat("*") {
            self.repeats = Some(start);
            return r.expect_end();
        }
        let mut row = r.clone();
        let prefixed = row.eat("0x");
        let digits = row.take_while(|letter| letter.is_ascii_hexdigit());
        let colon = row.rest.starts_with(':') && row.eat(":");
        let offset = usize::from_str_radix(digits, 16).ok().filter(|_| {
            (4..=8).contains(&digits.len())
                && row.rest.chars().next().is_none_or(char::is_whitespace)
        });
        let Some(offset) = offset else {
            return if begun {
                start.expected("the offset of the dump's next row")
            } else {
                Ok(())
            };
        };
        if !begun {
            let next_width = row.rest.split_whitespace().next().map_or(0, str::len);
            if !colon && next_width != 2 {
                let doubtful = offset == 0 && next_width > 2 && !prefixed;
                return if doubtful { start.fail(WORDS_AFTER_ZEROS) } else { Ok(()) };
            }
            (self.first, self.origin) = (Some(start.clone()), offset);
            // tcpdump counts from the IP header, and Wireshark from the link's.
            let last_headers = if prefixed { 0x10..0x60 } else { 0x20..0x60 };
            self.may_hold_headers = digits.len() == 4 && last_headers.contains(&offset);
        }
        self.reach(offset, &mut row, &start)?;
        let (bytes, has_text) = columns(&row)?;
        row.spend(bytes.len())?;
        self.confirmed |= begun || colon || has_text || offset == 0;
        self.last_width = bytes.len();
        self.bytes.extend(bytes);
        row.rest = "";
        *r = row;
        Ok(())
    }

    /// Checks that a row starts where the last one ended.
    fn reach(&mut self, offset: usize, row: &mut Reader, start: &Reader) -> Result<()> {
        let due = self.origin + self.bytes.len();
        let missing = offset.saturating_sub(due);
        if self.repeats.take().is_some() && missing.checked_rem(self.last_width) == Some(0) {
            row.spend(missing)?;
            let last = self.bytes[self.bytes.len() - self.last_width..].to_vec();
            self.bytes.extend(last.into_iter().cycle().take(missing));
        } else if offset != due {
            return start.fail(format!(
                "this row starts at {offset:#x}, but those before it end at {due:#x}; \
                 give each dump a step of its own, and offsets in hex (`od -Ax -tx1`)"
            ));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        match (self.first, self.repeats) {
            (_, Some(star)) => star.fail("`*` needs the offset that follows it"),
            (Some(first), _) if !self.confirmed => first.fail(
                "this word could be bytes or a dump's offset: split it into bytes, or leave it out",
            ),
            (Some(first), _) if self.may_hold_headers && !is_whole_packets(&self.bytes) => first.fail(
                "these rows are from the middle of a frame and are not whole MQTT packets, so they \
                 may start with the end of its TCP header: copy only the payload's bytes",
            ),
            _ => Ok(self.bytes),
        }
    }
}

const WORDS_AFTER_ZEROS: &str = "these zeros could be bytes or a dump's offset, and plain hexdump \
    and od swap the bytes of each word: use hexdump -C or xxd, or split the words into bytes";

/// Hex digits as bytes; a last digit on its own is one too.
pub fn bytes_of(digits: &str) -> Vec<u8> {
    let value = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
    let byte = |pair: &[u8]| pair.iter().fold(0, |byte, digit| byte << 4 | value(digit));
    digits.as_bytes().chunks(2).map(byte).collect()
}

/// A row's bytes, and whether a text column follows them. That column can look like hex, so it is
/// known by spelling the bytes before it.
fn columns(row: &Reader) -> Result<(Vec<u8>, bool)> {
    let (mut row, mut bytes) = (row.clone(), Vec::new());
    while bytes.len() <= WIDEST_ROW {
        let word = row.rest.split_whitespace().next().unwrap_or("");
        let is_hex = word.len() % 2 == 0 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
        if !word.is_empty() && !bytes.is_empty() && spells(row.rest, &bytes) {
            let set_apart = !is_hex || row.rest.starts_with("  ") || row.rest.starts_with('\t');
            let doubt = "this could be a byte or the row's text column: put two spaces before text";
            return if set_apart { Ok((bytes, true)) } else { row.fail(doubt) };
        }
        if row.at_end() {
            return Ok((bytes, false));
        }
        if !is_hex {
            return row.expected("a byte, or a text column that matches this row's bytes");
        }
        bytes.extend(bytes_of(word));
        row.rest = &row.rest[word.len()..];
    }
    row.fail("a dump's row may hold at most 64 bytes")
}

/// Whether `column` is these bytes as text, and at most a comment.
fn spells(column: &str, bytes: &[u8]) -> bool {
    let spelled = |open: &str, close: &str| {
        let mut rest = column.trim_start().strip_prefix(open)?;
        // Tools differ on a space, and some put one in the middle of the column.
        let mut spaces = 0;
        for byte in bytes {
            if *byte == b' ' {
                spaces += 1;
                continue;
            }
            let shown = if byte.is_ascii_graphic() { char::from(*byte) } else { '.' };
            rest = rest.trim_start();
            while spaces > 0 && shown != '.' && rest.starts_with('.') {
                (rest, spaces) = (rest[1..].trim_start(), spaces - 1);
            }
            rest = rest.strip_prefix(|letter: char| {
                letter.eq_ignore_ascii_case(&shown) || shown == '.' && letter == '·'
            })?;
        }
        let rest = rest.trim_start().trim_start_matches(|letter| spaces > 0 && letter == '.');
        let rest = rest.strip_prefix(close)?.trim_start();
        (rest.is_empty() || rest.starts_with('#')).then_some(())
    };
    [("", ""), ("|", "|"), (">", "<")]
        .into_iter()
        .any(|(open, close)| spelled(open, close).is_some())
}
