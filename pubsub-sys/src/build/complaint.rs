//! What a compiler or linker said when it failed, and the facts that can be read from that.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use super::tokens::is_word;

const LONGEST_LINE: usize = 400;
/// How g++ and clang++ say that a name is unknown.
const UNDECLARED: [&str; 9] = [
    "was not declared",
    "has not been declared",
    "does not name a",
    "is not a member of 'std'",
    "undeclared",
    "unknown type name",
    "no template named",
    "in namespace 'std'",
    "there are no arguments to",
];
/// What GNU ld, gold, lld and Apple's linker put before and after an undefined symbol.
const UNDEFINED: [(&str, &str); 4] = [
    ("undefined reference to `", "'"),
    ("undefined reference to '", "'"),
    ("undefined symbol: ", ""),
    ("  \"", "\", referenced from:"),
];

/// It is shown as its first error, which is the cause of the rest.
#[derive(Debug)]
pub struct Complaint {
    /// Which program failed, and how.
    pub heading: String,
    pub words: String,
}

impl Complaint {
    fn errors(&self) -> impl Iterator<Item = &str> {
        self.words.lines().filter(|line| is_error(line))
    }

    pub fn first_error(&self) -> &str {
        self.errors().next().unwrap_or_default()
    }

    /// The file and the line of the first error.
    pub fn place(&self) -> Option<(&Path, usize)> {
        let mut parts = self.first_error().split_once(": ")?.0.rsplitn(3, ':').skip(1);
        let line = parts.next()?.parse().ok()?;
        Some((Path::new(parts.next()?), line))
    }

    pub fn missing_header(&self) -> Option<&str> {
        let (_, said) = self.errors().find_map(|line| line.split_once("fatal error: "))?;
        let by_clang = || said.strip_prefix('\'')?.split_once("' file not found").map(|it| it.0);
        said.strip_suffix(": No such file or directory").or_else(by_clang)
    }

    /// The name that this error says is unknown.
    pub fn undeclared_in(error: &str) -> Option<&str> {
        let (_, said) = error.split_once("error: ")?;
        let name = said.split('\'').nth(1).filter(|name| is_word(name))?;
        UNDECLARED.iter().any(|words| said.contains(words)).then_some(name)
    }

    pub fn undeclared(&self) -> impl Iterator<Item = &str> {
        self.errors().filter_map(Self::undeclared_in)
    }

    /// The symbols that the linker could not find, as it spells them.
    pub fn undefined(&self) -> impl Iterator<Item = &str> {
        self.words.lines().filter_map(|line| {
            UNDEFINED
                .iter()
                .find_map(|(before, after)| line.split_once(before)?.1.strip_suffix(after))
        })
    }

    /// The text of each `static_assert` of `api.cpp` that failed.
    pub fn refusals(&self) -> impl Iterator<Item = &str> {
        let marked = self.errors().filter_map(|line| line.split_once("psc: "));
        marked.map(|(_, text)| text.trim_end_matches('"'))
    }
}

fn is_error(line: &str) -> bool {
    // Quoted source is indented, and GNU ld does not call its errors so.
    !line.starts_with(' ') && (line.contains("error: ") || line.contains("multiple definition of"))
}

impl Display for Complaint {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(symbol) = self.undefined().next() {
            return write!(f, "`{symbol}` is used, but no source defines it");
        }
        let mut lines = self.words.lines().skip_while(|line| !is_error(line));
        let shown: Vec<_> = match lines.next() {
            Some(error) => {
                let is_source = |line: &&str| line.starts_with(' ') || !line.contains(": ");
                let source = lines.take(2).take_while(is_source);
                [error].into_iter().chain(source).collect()
            }
            None => {
                write!(f, "{}", self.heading)?;
                self.words.lines().take(5).collect()
            }
        };
        shown.iter().try_for_each(|line| write!(f, "\n{line:.LONGEST_LINE$}"))
    }
}

impl std::error::Error for Complaint {}
