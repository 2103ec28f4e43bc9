//! A position in a file, and the words that follow it.

use super::error::{Error, Place, Result};
use super::limits::MOST_BYTES;
use crate::names::Names;

/// What a printed timeline says where it leaves steps out.
const ELISIONS: [&str; 2] = ["| not shown: ", "| ... "];
const LONGEST_QUOTED: usize = 40;

/// Reads what follows a verb.
pub type Read<T> = fn(&mut Reader) -> Result<T>;

#[derive(Clone)]
pub struct Reader<'a> {
    later: std::str::Lines<'a>,
    number: usize,
    line: &'a str,
    /// What is left of the line.
    pub rest: &'a str,
    bytes_left: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { later: text.lines(), number: 0, line: "", rest: "", bytes_left: MOST_BYTES }
    }

    /// Moves to the start of the next line, if there is one.
    pub fn next_line(&mut self) -> bool {
        let Some(line) = self.later.next() else { return false };
        (self.line, self.rest) = (line, line.trim_start());
        self.number += 1;
        true
    }

    /// Moves to the next line that says something, past any time that a timeline put before it.
    pub fn next_statement(&mut self) -> Result<bool> {
        while self.next_line() {
            let unit = self.rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
            if unit.len() < self.rest.len()
                && unit.get(..2).is_some_and(|unit| unit.eq_ignore_ascii_case("ms"))
            {
                self.rest = unit[2..].trim_start();
            }
            if ELISIONS.iter().any(|elision| self.rest.starts_with(elision)) {
                return self.fail("this timeline leaves steps out here, so it cannot be replayed");
            }
            if !self.at_end() && !self.rest.starts_with('|') {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether only spaces and a comment are left of the line. It moves past the spaces.
    pub fn at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty() || self.rest.starts_with('#')
    }

    pub fn expect_end(&mut self) -> Result<()> {
        if self.at_end() { Ok(()) } else { self.expected("the end of the line") }
    }

    pub fn place(&self) -> Place {
        let before = &self.line[..self.line.len() - self.rest.trim_start().len()];
        Place { line: self.number, column: before.chars().count() + 1 }
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error { place: self.place(), message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest.split_whitespace().next().filter(|word| !word.starts_with('#')) {
            Some(word) => self.fail(format!("expected {what}, not `{}`", quoted(word))),
            None => self.fail(format!("expected {what}")),
        }
    }

    /// Takes this text, in any case, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start();
        let found = rest.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text));
        if found {
            self.rest = &rest[text.len()..];
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<&mut Self> {
        if self.eat(text) { Ok(self) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(is_in_word)
    }

    /// Takes this word if it comes next.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = self.clone();
        ahead.eat(word) && !ahead.rest.starts_with(is_in_word) && self.eat(word)
    }

    /// Takes one of these names, and gives what it stands for.
    pub fn choice<T: Copy>(
        &mut self,
        what: &'static str,
        names: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T> {
        let start = self.clone();
        match self.word() {
            "" => start.expected(&format!("the {what}")),
            word => Ok(Names::new(what, names).find(word).or_else(|why| start.fail(why))?.1),
        }
    }

    pub fn name(&mut self, what: &'static str, names: &[&'static str]) -> Result<&'static str> {
        self.choice(what, names.iter().map(|name| (*name, *name)))
    }

    /// Reads options to the end of the line. `read` takes each one's value, if it has one.
    pub fn options(
        &mut self,
        names: &[&'static str],
        mut read: impl FnMut(&mut Self, &'static str) -> Result<()>,
    ) -> Result<()> {
        let mut seen = Vec::new();
        while !self.at_end() {
            let start = self.clone();
            let name = self.name("option", names)?;
            if seen.contains(&name) {
                return start.fail(format!("`{name}` is given twice"));
            }
            seen.push(name);
            read(self, name)?;
        }
        Ok(())
    }

    /// Accounts for bytes before they are made.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        let Some(left) = self.bytes_left.checked_sub(bytes) else {
            return self.fail("a scenario's text and hex may come to at most 4 MiB");
        };
        self.bytes_left = left;
        Ok(())
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_')
}

/// As much of a word as an error shows.
pub fn quoted(word: &str) -> String {
    word.chars().take(LONGEST_QUOTED).collect()
}
