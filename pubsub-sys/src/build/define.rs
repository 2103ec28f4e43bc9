//! From `NAME=VALUE` to a compiler's flag.

use std::collections::BTreeMap;
use std::ffi::OsString;

use anyhow::{Result, bail, ensure};

const FLAG_STARTS: [&str; 9] =
    ["-D", "-U", "-I", "-W", "-O", "-f", "-std=", "-include", "--define"];

pub fn is_identifier_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Sorted, so that the order in which defines are given makes no new build.
pub fn define_flags(defines: &[String]) -> Result<Vec<OsString>> {
    let mut values = BTreeMap::new();
    for define in defines {
        let (head, value) = define.split_once('=').unwrap_or((define, "1"));
        let head = head.trim();
        let with_parameters = head.strip_suffix(')').and_then(|head| head.split_once('('));
        let name = with_parameters.map_or(head, |(name, _parameters)| name);
        let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
        ensure!(
            starts_well && name.chars().all(is_identifier_letter) && !define.contains(['\n', '\r']),
            "{define:?} is not a define: write NAME or NAME=VALUE"
        );
        if let Some(second) = second_setting(value) {
            bail!(
                "{define:?} is more than one define: give {second:?} on its own, \
                 or put the value in brackets if it is all one"
            );
        }
        values.insert(name, format!("-D{head}={}", value.trim()).into());
    }
    Ok(values.into_values().collect())
}

/// The end of `value`, from where it reads as a further flag or define. Quotes and brackets hide one.
fn second_setting(value: &str) -> Option<&str> {
    let (mut quote, mut depth, mut previous) = (None, 0, '=');
    let mut letters = value.char_indices();
    while let Some((at, letter)) = letters.next() {
        let rest = &value[at..];
        let starts_word = previous.is_whitespace() || matches!(previous, ',' | ';');
        match (quote, letter) {
            (Some(_), '\\') => _ = letters.next(),
            (Some(open), _) => quote = Some(open).filter(|open| *open != letter),
            // In `1'000` it opens nothing.
            (None, '\'') if previous.is_ascii_hexdigit() => {}
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ if depth == 0 && starts_word && is_setting(rest) => return Some(rest),
            _ => {}
        }
        previous = letter;
    }
    None
}

fn is_setting(text: &str) -> bool {
    let after_name = text.trim_start_matches(is_identifier_letter);
    let assigns =
        after_name != text && after_name.starts_with('=') && !after_name.starts_with("==");
    assigns || FLAG_STARTS.iter().any(|start| text.starts_with(start))
}
