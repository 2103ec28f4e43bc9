//! `library.json`'s `srcFilter`: rules such as `+<*> -<esp32/>`, of which the last to match wins.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, Pattern};

use super::listing::sources;

#[derive(Default)]
pub struct SourceFilter(Vec<Rule>);

struct Rule {
    adds: bool,
    /// The parts before the first wildcard.
    start: PathBuf,
    rest: Pattern,
}

impl SourceFilter {
    pub fn parse(text: &str) -> Result<Self> {
        let rules =
            text.split_inclusive('>').map(|rule| rule.trim_start_matches([',', ';']).trim());
        rules.filter(|rule| !rule.is_empty()).map(Rule::parse).collect::<Result<_>>().map(Self)
    }

    /// The sources that it selects in `folder`, where `usual` are those without a filter.
    pub fn apply(&self, folder: &Path, usual: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let Some(first) = self.0.first() else { return Ok(usual) };
        let mut chosen: BTreeSet<_> = usual.iter().filter(|_| !first.adds).cloned().collect();
        for rule in &self.0 {
            let mut start = folder.to_owned();
            for part in &rule.start {
                if part == ".." { _ = start.pop() } else { start.push(part) }
            }
            if rule.adds {
                let below = sources(&start, usize::MAX)?;
                chosen.extend(below.into_iter().filter(|file| rule.matches(&start, file)));
            } else {
                chosen.retain(|file| !rule.matches(&start, file));
            }
        }
        // A filter that leaves nothing leaves the choice to a script, which is not run.
        Ok(if chosen.is_empty() { usual } else { chosen.into_iter().collect() })
    }
}

impl Rule {
    fn parse(rule: &str) -> Result<Self> {
        let (sign, path) =
            rule.strip_suffix('>').and_then(|it| it.split_once('<')).unwrap_or_default();
        ensure!(matches!(sign, "+" | "-"), "{rule:?} is not +<PATTERN> or -<PATTERN>");
        let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        // Within a name, two stars mean what one does.
        let single = |part: &str| if part == "**" { part.into() } else { part.replace("**", "*") };
        let parts: Vec<String> = parts.map(single).collect();
        let plain = parts.iter().take_while(|part| !part.contains(['*', '?', '['])).count();
        let rest = Pattern::new(&parts[plain..].join("/"));
        let rest = rest.with_context(|| format!("{rule:?} is not a pattern"))?;
        Ok(Self { adds: sign == "+", start: parts[..plain].iter().collect(), rest })
    }

    /// A folder that matches stands for all that it holds.
    fn matches(&self, start: &Path, file: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let Ok(inner) = file.strip_prefix(start) else { return false };
        inner.ancestors().any(|part| self.rest.matches_path_with(part, options))
    }
}
