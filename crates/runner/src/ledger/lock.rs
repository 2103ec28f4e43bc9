//! The lock file beside a ledger: how each point ended when its table was last blessed.
//!
//! A table opens with `[ID] DEFINES`, or `[ID on BOARD] DEFINES`. A line for each case gives its name, how many of its points were
//! skipped, and, if any failed, the hashes of all its points, grouped by how gravely they ended.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use conform_harness::{Idle, Observation, Point};

use super::file;
use super::table::Table;

const HEADING: &str = "# Written by pubsub-conform --bless, so that a defect which gets worse is noticed. Commit it, and do not edit it.";
/// Three bytes of a hash, in Base64.
const KEY_LENGTH: usize = 4;

pub fn beside(ledger: &Path) -> PathBuf {
    // It goes with the file that a link leads to.
    let ledger = &if ledger.is_symlink() {
        ledger.canonicalize().unwrap_or(ledger.into())
    } else {
        ledger.into()
    };
    let mut name = ledger.file_stem().unwrap_or_default().to_owned();
    name.push(if ledger.extension().is_some_and(|it| it == "lock") {
        ".lock.lock"
    } else {
        ".lock"
    });
    ledger.with_file_name(name)
}

/// One table's part: the rest of each case's line, by the case's name.
#[derive(Clone, Debug, Default)]
pub struct Recorded(BTreeMap<String, String>);

/// How a case has changed for the worse.
pub enum Worse {
    /// The point at this place ends more gravely than the gravity that was recorded.
    Point(usize, u8),
    MoreSkipped,
}

/// Each table's heading, and its other lines. Most runs want `only` one table of many.
fn sections<'a>(
    text: &'a str,
    path: &Path,
    only: Option<&str>,
) -> Result<Vec<(&'a str, Vec<&'a str>)>> {
    let mut sections: Vec<(_, Vec<_>)> = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_ascii).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
        let counts = || {
            line.split_whitespace().nth(1).is_some_and(|skipped| skipped.parse::<usize>().is_ok())
        };
        match sections.last_mut() {
            _ if line.starts_with('[') => sections.push((line, Vec::new())),
            Some((opening, _)) if only.is_some_and(|wanted| wanted != *opening) => {}
            last => {
                ensure!(
                    counts() && last.is_some(),
                    "{}:{number}: this is not what --bless writes; remove the file, and run with --bless",
                    file::shown(path)
                );
                last.into_iter().for_each(|(_, cases)| cases.push(line));
            }
        }
    }
    Ok(sections)
}

fn heading(table: &Table, defines: &[String]) -> String {
    format!("[{}] {}", table.lock_id().escape_debug(), defines.join(" ")).trim_end().into()
}

/// The tear-down is judged apart.
fn gravity(point: &Point) -> u8 {
    point
        .failures
        .iter()
        .filter(|failure| !failure.in_tear_down)
        .map(|failure| failure.gravity())
        .max()
        .unwrap_or(0)
}

fn key(point: &Point) -> String {
    BASE64_STANDARD.encode(&xxhash_rust::xxh3::xxh3_64(point.label.as_bytes()).to_le_bytes()[..3])
}

fn skipped(observation: &Observation) -> usize {
    observation.points.iter().filter(|point| matches!(point.idle, Some((Idle::Skipped, _)))).count()
}

impl Recorded {
    /// Empty unless the table was blessed with just these defines.
    pub fn read(text: &str, path: &Path, table: &Table) -> Result<Self> {
        let cases = sections(text, path, Some(&heading(table, &table.defines)))?
            .into_iter()
            .flat_map(|(_, cases)| cases)
            .filter_map(|line| line.split_once(char::is_whitespace));
        Ok(Self(cases.map(|(name, rest)| (name.into(), rest.into())).collect()))
    }

    /// From the lock file beside this ledger, if there is one.
    pub fn load(ledger: &Path, table: &Table) -> Result<Self> {
        let path = beside(ledger);
        Self::read(&file::read_lock(&path)?, &path, table)
    }

    /// The file's text, with this in place of the table's part.
    pub fn written_into(&self, text: &str, path: &Path, table: &Table) -> Result<String> {
        let (own, cases) = (
            heading(table, &table.defines),
            Vec::from_iter(self.0.iter().map(|(name, rest)| format!("{name} {rest}"))),
        );
        let mut sections = sections(text, path, None)?;
        sections.retain(|(opening, _)| !opening.starts_with(&heading(table, &[])));
        sections.push((&own, cases.iter().map(String::as_str).collect()));
        sections.sort();
        Ok(sections.iter().fold(format!("{HEADING}\n"), |text, (opening, cases)| {
            format!("{text}\n{opening}\n{}\n", cases.join("\n"))
        }))
    }

    pub fn record(&mut self, case: &str, observation: &Observation) {
        // Points that share a key are held to the graver end.
        let mut keys = BTreeMap::new();
        observation.points.iter().for_each(|point| {
            _ = keys
                .entry(key(point))
                .and_modify(|it| *it = gravity(point).max(*it))
                .or_insert(gravity(point))
        });
        let mut groups = BTreeMap::<_, String>::new();
        keys.iter().for_each(|(key, gravity)| *groups.entry(gravity).or_default() += key);
        let groups = groups.iter().filter(|_| keys.values().any(|gravity| *gravity > 0));
        self.0.insert(
            case.into(),
            groups.fold(skipped(observation).to_string(), |line, (gravity, keys)| {
                format!("{line} {gravity}:{keys}")
            }),
        );
    }

    pub fn worse(&self, case: &str, observation: &Observation) -> Option<Worse> {
        let mut words = self.0.get(case)?.split_whitespace();
        if skipped(observation) > words.next()?.parse().ok()? {
            return Some(Worse::MoreSkipped);
        }
        let groups = words
            .filter_map(|word| word.split_once(':'))
            .filter_map(|(gravity, keys)| Some((gravity.parse::<u8>().ok()?, keys)));
        let before: HashMap<_, _> = groups
            .flat_map(|(gravity, keys)| {
                keys.as_bytes().chunks(KEY_LENGTH).map(move |key| (key, gravity))
            })
            .collect();
        let recorded = |point| {
            if before.is_empty() { Some(0) } else { before.get(key(point).as_bytes()).copied() }
        };
        let failing = observation.points.iter().enumerate().filter(|(_, point)| gravity(point) > 0);
        failing
            .filter_map(|(at, point)| {
                Some((at, recorded(point).filter(|was| *was < gravity(point))?))
            })
            .map(|(at, was)| Worse::Point(at, was))
            .next()
    }
}
