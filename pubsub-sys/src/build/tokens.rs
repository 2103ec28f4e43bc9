//! C++ as words and marks: enough to find a class, and no more.

use std::fs;
use std::path::Path;

use super::define::is_identifier_letter;

/// Empty if the file cannot be read: the compiler says why, if it matters.
pub fn read(file: &Path) -> String {
    let bytes = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace("\\\n", "")
}

/// Leaves out comments, literals and directives. Every branch of an `#if` stays.
pub fn split(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest, mut in_directive) = (Vec::new(), text, false);
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false)
            }
            ':' if rest.starts_with("::") => (2, true),
            '"' | '\'' => (literal_length(rest, first), false),
            '#' | '\n' => {
                in_directive = first == '#';
                (1, false)
            }
            _ if is_identifier_letter(first) => {
                let goes_on = |it| is_identifier_letter(it) || it == '\'' && first.is_ascii_digit();
                (rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len()), true)
            }
            _ => (first.len_utf8(), first.is_ascii_graphic()),
        };
        if is_token && !in_directive {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

/// One that is not closed ends with its line.
fn literal_length(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '\n' => return at,
            _ if letter == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

pub fn is_word(token: &str) -> bool {
    !token.is_empty() && token.chars().all(is_identifier_letter)
}

/// Whether `word` is anywhere in the file, as a whole word.
pub fn mentions(file: &Path, word: &str) -> bool {
    read(file).split(|letter| !is_identifier_letter(letter)).any(|found| found == word)
}
