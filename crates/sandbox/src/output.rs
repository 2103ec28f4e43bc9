//! Text that a library prints: kept within bounds, and made safe to show.

const HALF: usize = 512 << 10;

/// The first and the last half MiB. A sanitizer's report comes last.
#[derive(Default)]
pub struct Output {
    bytes: Vec<u8>,
    dropped: usize,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        // With this slack, each byte is moved at most once.
        if self.bytes.len() > 3 * HALF {
            self.drop_middle();
        }
    }

    pub fn into_text(mut self) -> String {
        self.drop_middle();
        if self.dropped > 0 {
            self.bytes
                .splice(HALF..HALF, format!("\n[{} bytes left out]\n", self.dropped).into_bytes());
        }
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    fn drop_middle(&mut self) {
        if self.bytes.len() > 2 * HALF {
            self.dropped += self.bytes.drain(HALF..self.bytes.len() - HALF).len();
        }
    }
}

/// Escapes whatever a terminal would obey rather than show, except tabs and line ends, and
/// whatever XML cannot hold.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let is_no_character = matches!(c, '\u{fffe}' | '\u{ffff}');
        if reorders_text || is_no_character || (c.is_control() && c != '\n' && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("é\tb\r\nc\n", "é\tb\nc\n")]
    #[case("\x1b[2J\x07\0", r"\u{1b}[2J\u{7}\u{0}")]
    #[case("ok\rbad\u{9b}\u{202e}", r"ok\rbad\u{9b}\u{202e}")]
    fn printable_escapes_controls(#[case] text: &str, #[case] shown: &str) {
        assert_eq!(super::printable(text), shown);
    }
}
