//! Recognising a client's class by what it declares, whatever it is called.

use std::path::Path;

use super::tokens::{self, is_word};

pub const USUAL_HEADER: &str = "PubSubClient.h";
const USUAL_NAME: &str = "PubSubClient";
/// With a `Client&`, these tell the family from other MQTT clients.
const METHODS: [&str; 5] = ["setServer", "connect", "publish", "subscribe", "loop"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: String,
    /// Such as `a::b`, or empty.
    pub namespace: String,
    pub is_template: bool,
}

impl Class {
    /// The class to test in a header that is known to be the library's.
    pub fn to_test(header: &Path) -> Self {
        let text = tokens::read(header);
        let tokens = tokens::split(&text);
        let usual = Self { name: USUAL_NAME.into(), namespace: String::new(), is_template: false };
        let is_alias = |three: &[&str]| match *three {
            ["class" | "struct", ..] => false,
            ["using", USUAL_NAME, "="] | [_, USUAL_NAME, ";"] => true,
            _ => false,
        };
        let mut all = definitions(&tokens);
        if tokens.windows(3).any(is_alias) || all.iter().any(|found| found.class == usual) {
            return usual;
        }
        all.retain(|found| found.class.name == USUAL_NAME || found.is_client());
        all.sort_by_key(|found| found.class.name != USUAL_NAME);
        all.into_iter().next().map_or(usual, |found| found.class)
    }

    /// The client that this header defines, if any.
    pub fn client_in(header: &Path) -> Option<Self> {
        let text = tokens::read(header);
        // Nearly every header of a large tree ends here.
        let tokens =
            METHODS.iter().all(|name| text.contains(name)).then(|| tokens::split(&text))?;
        definitions(&tokens).into_iter().find(Definition::is_client).map(|found| found.class)
    }

    /// Whether `source` defines a method of this class.
    pub fn is_implemented_in(&self, source: &Path) -> bool {
        let text = tokens::read(source);
        let tokens = if text.contains(&self.name) { tokens::split(&text) } else { Vec::new() };
        let mut heads = tokens.split_inclusive(|token| matches!(*token, ";" | "{" | "}"));
        heads.any(|head| {
            let before = head.iter().position(|token| *token == "(").map(|at| &head[..at]);
            head.ends_with(&["{"])
                && matches!(before, Some([.., name, "::", _] | [.., name, "::", "~", _]) if *name == self.name)
        })
    }
}

struct Definition<'a> {
    class: Class,
    /// From its keyword to its closing brace.
    tokens: &'a [&'a str],
}

impl Definition<'_> {
    fn is_client(&self) -> bool {
        let has = |pair: [&str; 2]| self.tokens.windows(2).any(|found| found == pair);
        // A sketch's own wrapper has the same methods, and hands them on.
        let wraps = self.class.name != USUAL_NAME && self.tokens.contains(&USUAL_NAME);
        METHODS.iter().all(|method| has([method, "("])) && has(["Client", "&"]) && !wraps
    }
}

/// The classes that are not inside another, or inside a function.
fn definitions<'a>(tokens: &'a [&'a str]) -> Vec<Definition<'a>> {
    let (mut found, mut namespaces) = (Vec::new(), Vec::new());
    let (mut start, mut at) = (0, 0);
    while let Some(token) = tokens.get(at) {
        let head = &tokens[start..at];
        match (*token, head) {
            ("{", [.., "extern"] | [.., "inline", "namespace", _]) => {
                namespaces.push(String::new())
            }
            ("{", _) if head.contains(&"namespace") => {
                let name = head.rsplit(|token| *token == "namespace").next();
                namespaces.push(name.unwrap_or_default().concat());
            }
            ("{", _) => {
                at += block_length(&tokens[at..]) - 1;
                let class = class_of(head, &namespaces);
                found.extend(class.map(|class| Definition { class, tokens: &tokens[start..=at] }));
            }
            ("}", _) => _ = namespaces.pop(),
            _ => {}
        }
        at += 1;
        if matches!(*token, "{" | "}" | ";") {
            start = at;
        }
    }
    found
}

/// A block that is never closed, as the branches of an `#if` can make it seem, takes all the rest.
fn block_length(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        depth == 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |at| at + 1)
}

/// `head` is all that comes before an opening brace.
fn class_of(head: &[&str], namespaces: &[String]) -> Option<Class> {
    let before_bases = head.split(|token| *token == ":").next()?;
    let name = before_bases.iter().rfind(|token| **token != "final")?;
    let is_class = before_bases.iter().any(|token| matches!(*token, "class" | "struct"));
    let named: Vec<_> = namespaces.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
    (is_class && is_word(name)).then(|| Class {
        name: (*name).to_owned(),
        namespace: named.join("::"),
        is_template: head.contains(&"template"),
    })
}
