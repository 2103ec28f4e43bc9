//! Bytes as people paste them, over as many lines as they take. What could mean two things is refused.

use super::Result;
use super::reader::{Reader, quoted};
use super::{capture, dump};

const SEPARATORS: [char; 7] = [',', ':', '-', ';', '}', ']', '+'];
const C_DECLARATIONS: [&str; 6] = ["static", "const", "unsigned", "char", "uint8_t", "byte"];

#[derive(Clone, Copy)]
pub enum Use {
    /// The bytes end at any of these options.
    Sending(&'static [&'static str]),
    /// `??` stands for any byte.
    Matching,
}

/// Whether the rest of the line looks like bytes. No step's name does.
pub fn begins(r: &Reader) -> bool {
    let first = r.clone().take_while(|letter| letter.is_alphanumeric() || letter == '_');
    let rest = r.rest.trim_start();
    match first.chars().next() {
        None => rest.starts_with(['{', '}', '[', ']', '"', '\'', '\\', '/', '?', ',', '*']),
        Some(letter) => {
            letter.is_ascii_digit()
                || first.chars().all(|letter| letter.is_ascii_hexdigit())
                || C_DECLARATIONS.contains(&first)
        }
    }
}

/// Reads to the end of the last line that holds bytes, or to the first option.
pub fn read(r: &mut Reader, purpose: Use) -> Result<Vec<Option<u8>>> {
    let at_option = |r: &Reader| match purpose {
        Use::Sending(options) => options.iter().any(|option| r.clone().eat_word(option)),
        Use::Matching => false,
    };
    let (mut words, mut rows) = (Words::default(), dump::Rows::default());
    let mut first = None;
    loop {
        skip_log_prefix(r);
        if !r.at_end() {
            first.get_or_insert_with(|| r.clone());
        }
        if words.bytes.is_empty() && !r.at_end() && !at_option(r) {
            rows.read(r)?;
        }
        if !r.at_end() && !at_option(r) {
            words.look_for_time(r, at_option)?;
        }
        while !r.at_end() && !at_option(r) {
            words.read(r, purpose)?;
        }
        let mut ahead = r.clone();
        if !r.at_end() || !ahead.next_statement()? || !(begins(&ahead) || at_option(&ahead)) {
            break;
        }
        *r = ahead;
    }
    words.check()?;
    let bytes: Vec<_> = rows.finish()?.into_iter().map(Some).chain(words.bytes).collect();
    let known: Vec<_> = bytes.iter().map_while(|byte| *byte).collect();
    match first.zip(capture::headers(&known)) {
        Some((first, what)) => {
            first.fail(format!("this is {what}: copy only its MQTT layer or TCP payload"))
        }
        None => Ok(bytes),
    }
}

fn ahead_is_assignment(r: &Reader) -> bool {
    let mut ahead = r.clone();
    !ahead.take_while(char::is_alphabetic).is_empty() && ahead.eat("=")
}

/// The Arduino serial monitor starts each line with `12:34:56.789 -> `.
fn skip_log_prefix(r: &mut Reader) {
    let mut ahead = r.clone();
    let time = ahead.take_while(|letter| letter.is_ascii_digit() || matches!(letter, ':' | '.'));
    if time.contains(':') && ahead.eat("->") {
        *r = ahead;
    }
}

/// Whether the word starts as `12:34:56` or `[12:34:56]` does, or is a count in brackets.
fn is_time(word: &str) -> bool {
    let bracketed = word.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    if let Some((inside, after)) = bracketed {
        let is_numeric = inside.chars().all(|c| c.is_ascii_digit() || matches!(c, ':' | '.'));
        return is_numeric && inside.len() > 2 && !after.starts_with('*');
    }
    let time = word.trim_start_matches('[').split([',', '.', ']', '-', ';']).next().unwrap_or("");
    let fields: Vec<_> = time.trim_end_matches(':').split(':').collect();
    let is_below =
        |field: &str, limit| field.len() <= 2 && field.parse().is_ok_and(|n: u8| n < limit);
    matches!(fields[..], [h, m, s] if is_below(h, 24) && is_below(m, 60) && is_below(s, 60))
}

const TIME_OR_BYTES: &str =
    "this could be a log's time or bytes: remove the time, or put spaces between the bytes";

/// The bytes so far, and the first word of each spelling that can make another ambiguous.
#[derive(Default)]
struct Words<'a> {
    bytes: Vec<Option<u8>>,
    count: usize,
    /// Either suggests source code, in which a bare number is decimal.
    has_brackets: bool,
    has_prefixes: bool,
    has_bare_letters: bool,
    maybe_decimal: Option<Reader<'a>>,
    unpadded: Option<Reader<'a>>,
    has_joined: bool,
    quoted_digits: Option<Reader<'a>>,
    /// A time that ends its line. It is bytes if every line joins its bytes with colons.
    maybe_time: Option<Reader<'a>>,
    has_line_without_colon: bool,
    /// Each run of bare digits, and its length.
    groups: Vec<(Reader<'a>, usize)>,
    /// How many bytes came before the last C array.
    array_start: usize,
}

impl<'a> Words<'a> {
    fn look_for_time(
        &mut self,
        line: &Reader<'a>,
        at_option: impl Fn(&Reader) -> bool,
    ) -> Result<()> {
        self.has_line_without_colon |= !line.rest.contains(':');
        let mut r = line.clone();
        // A date may come before the time, but no text or comment.
        while !r.at_end() && r.rest.starts_with(|c: char| c.is_ascii_digit() || c == '[') {
            let start = r.clone();
            let word = r.take_while(|letter| !letter.is_whitespace() && !"\"'/#".contains(letter));
            if is_time(word) {
                let has_more = word.split_once(']').is_some_and(|(_, after)| !after.is_empty());
                if has_more || !r.at_end() && !at_option(&r) {
                    return start.fail(TIME_OR_BYTES);
                }
                self.maybe_time.get_or_insert(start);
            }
        }
        Ok(())
    }

    fn read(&mut self, r: &mut Reader<'a>, purpose: Use) -> Result<()> {
        let start = r.clone();
        if self.skip_punctuation(r)? {
            return Ok(());
        }
        if let Use::Sending(options @ [_, ..]) = purpose
            && ahead_is_assignment(r)
        {
            r.name("option", options)?;
        }
        self.count += 1;
        let bytes = if matches!(purpose, Use::Matching) && r.eat("??") {
            r.spend(1)?;
            vec![None]
        } else if let Some(text) = r.piece()? {
            let is_digit = |byte: &u8| byte.is_ascii_hexdigit() || b" :,xX".contains(byte);
            if !start.clone().eat("abc(") && text.len() > 1 && text.iter().all(is_digit) {
                self.quoted_digits = Some(start);
            }
            text.into_iter().map(Some).collect()
        } else {
            self.digits(r)?.into_iter().map(Some).collect()
        };
        self.bytes.extend(r.repeated(bytes)?);
        Ok(())
    }

    /// Takes a separator, a C comment or the start of a C array, if one comes next.
    fn skip_punctuation(&mut self, r: &mut Reader) -> Result<bool> {
        if r.rest.starts_with("//")
            || r.rest.strip_prefix('\\').is_some_and(|rest| rest.trim().is_empty())
        {
            r.rest = "";
        } else if r.rest.starts_with("/*") {
            let start = r.clone();
            while !r.rest.contains("*/") {
                if !r.next_line() {
                    return start.fail("this comment has no `*/`");
                }
            }
            r.rest = r.rest.split_once("*/").map_or("", |(_, rest)| rest);
        } else if C_DECLARATIONS.iter().any(|word| r.clone().eat_word(word)) {
            let Some((name, rest)) = r.rest.split_once('=') else { return r.expected("an array") };
            r.rest = rest;
            let name = name.trim_end().to_ascii_lowercase();
            if ["len", "length", "size"].iter().any(|end| name.ends_with(end)) {
                self.check_length(r)?;
            } else {
                self.array_start = self.bytes.len();
            }
        } else if r.eat("{") || r.eat("[") {
            self.has_brackets = true;
        } else if r.rest.starts_with(SEPARATORS) {
            r.rest = &r.rest[1..];
        } else if r.rest.starts_with("b'") || r.rest.starts_with("b\"") {
            // Python's prefix, and not the byte 0x0b.
            r.rest = &r.rest[1..];
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `xxd -i` declares the array's length after it.
    fn check_length(&self, r: &mut Reader) -> Result<()> {
        let (start, length) = (r.clone(), self.bytes.len() - self.array_start);
        if r.word().parse() == Ok(length) {
            return Ok(());
        }
        start.fail(format!(
            "this is not the length of the array before it, which has {length} bytes"
        ))
    }

    /// Where words start that `od -x` or plain `hexdump` could have printed, with or without an offset.
    fn swapped_words(&self) -> Option<&Reader<'a>> {
        let [(first, first_width), rest @ ..] = &self.groups[..] else { return None };
        let all_have = |width| rest.iter().all(|(_, digits)| *digits == width);
        let bytes: Vec<_> = self.bytes.iter().flatten().copied().collect();
        let is_swapped = match first_width {
            _ if self.groups.len() < self.count || bytes.len() < 2 => false,
            6 | 8 if !rest.is_empty() && all_have(4) => bytes[..2] == [0, 0],
            4 | 8 => all_have(*first_width) && capture::is_swapped(&bytes, first_width / 2),
            _ => false,
        };
        is_swapped.then_some(first)
    }

    fn digits(&mut self, r: &mut Reader<'a>) -> Result<Vec<u8>> {
        let start = r.clone();
        let prefixed = r.eat("0x") || r.eat("\\x");
        let mut length = r.rest.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(r.rest.len());
        // In `0x300x0a` the second 0 begins the next byte.
        let runs_on = prefixed && length > 1 && r.rest[length - 1..].starts_with("0x");
        length -= usize::from(runs_on);
        let (digits, rest) = r.rest.split_at(length);
        if digits.is_empty()
            || !runs_on && rest.starts_with(|c: char| c.is_alphanumeric() || c == '.')
        {
            return start.expected("hex bytes");
        }
        r.rest = rest;
        if length > 1 && length % 2 == 1 {
            return start.fail(format!(
                "`{}` has an odd number of digits, so its bytes cannot be told apart: put spaces \
                 between them. For a dump, use hexdump -C or xxd",
                quoted(digits)
            ));
        }
        self.has_prefixes |= prefixed;
        if !prefixed {
            let is_decimal = digits.bytes().all(|digit| digit.is_ascii_digit());
            self.has_bare_letters |= !is_decimal;
            self.has_joined |= length > 2;
            self.groups.push((start.clone(), length));
            if length == 1 {
                self.unpadded.get_or_insert(start);
            } else if is_decimal && digits.trim_start_matches('0').len() > 1 {
                self.maybe_decimal.get_or_insert(start);
            }
        }
        r.spend(length.div_ceil(2))?;
        Ok(dump::bytes_of(digits))
    }

    fn check(&self) -> Result<()> {
        let doubts = [
            (self.maybe_time.as_ref().filter(|_| self.has_line_without_colon), TIME_OR_BYTES),
            (
                self.swapped_words(),
                "these words look like those of od -x or plain hexdump, which swap the bytes of \
                 each: use hexdump -C or xxd, or split the words into bytes",
            ),
            (
                self.maybe_decimal
                    .as_ref()
                    .filter(|_| self.has_prefixes || self.has_brackets && !self.has_bare_letters),
                "among brackets or 0x, this number could be decimal or hex: write it with 0x",
            ),
            (
                self.unpadded.as_ref().filter(|_| self.has_joined),
                "single digits beside longer words mean that zeros may be missing in those too: \
                 put spaces between all the bytes",
            ),
            (
                self.quoted_digits.as_ref().filter(|_| self.count == 1),
                "this could be text or hex: leave the quotes out for hex",
            ),
        ];
        let doubt = doubts.into_iter().find_map(|(place, why)| Some(place?.fail(why)));
        doubt.unwrap_or(Ok(()))
    }
}
