//! What a library says about itself, in `library.properties` and `library.json`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::build_flags::BuildFlags;
use super::files::refuse_wide_text;
use super::source_filter::SourceFilter;

pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub source_folder: String,
    pub include_folder: String,
    pub flags: BuildFlags,
    pub source_filter: SourceFilter,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            name: None,
            version: None,
            source_folder: "src".into(),
            include_folder: "include".into(),
            flags: BuildFlags::default(),
            source_filter: SourceFilter::default(),
        }
    }
}

impl Manifest {
    pub fn read(root: &Path) -> Result<Self> {
        let properties_path = root.join("library.properties");
        let properties = text(&properties_path)?;
        let json_path = root.join("library.json");
        let json: Value = match text(&json_path)?.trim() {
            "" => Value::Null,
            json => serde_json::from_str(json)
                .with_context(|| format!("{} is not valid JSON", json_path.display()))?,
        };
        let in_json = |pointer: &str| filled(json.pointer(pointer)?.as_str()?);
        let identity = |key: &str| {
            let (mut found, is_key) = (None, |name: &str| unquoted(name).eq_ignore_ascii_case(key));
            for line in properties.split(['\r', '\n']) {
                if let Some((_, value)) = line.split_once('=').filter(|(name, _)| is_key(name)) {
                    found = filled(unquoted(value));
                }
                let has_colon = line.split_once(':').is_some_and(|(name, _)| is_key(name));
                ensure!(!has_colon, "{}: write {key}=, not {key}:", properties_path.display());
            }
            ensure!(
                found.is_some() || json[key].is_string() || json[key].is_null(),
                "{}: put the {key} in quotes",
                json_path.display()
            );
            Ok(found.or_else(|| filled(unquoted(json[key].as_str()?))))
        };
        let in_key = |key: &str| format!("cannot read build.{key} in {}", json_path.display());
        let flags = texts(&json["build"]["flags"]).and_then(|lines| BuildFlags::parse(&lines));
        let filter =
            texts(&json["build"]["srcFilter"]).and_then(|it| SourceFilter::parse(&it.join(" ")));
        let usual = Self::default();
        Ok(Self {
            name: identity("name")?,
            version: identity("version")?,
            source_folder: in_json("/build/srcDir").unwrap_or(usual.source_folder),
            include_folder: in_json("/build/includeDir").unwrap_or(usual.include_folder),
            flags: flags.with_context(|| in_key("flags"))?,
            source_filter: filter.with_context(|| in_key("srcFilter"))?,
        })
    }
}

/// PlatformIO takes one string where it takes a list.
fn texts(value: &Value) -> Result<Vec<&str>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let given = items.iter().filter(|item| !item.is_null());
    given.map(|item| item.as_str().with_context(|| format!("{item} is not a string"))).collect()
}

fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let inside = |(open, close)| value.strip_prefix::<char>(open)?.strip_suffix::<char>(close);
    [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find_map(inside).unwrap_or(value)
}

fn filled(value: &str) -> Option<String> {
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Empty if there is no such file. An author's name in Latin-1 is no reason to fail.
fn text(path: &Path) -> Result<String> {
    refuse_wide_text(path)?;
    match fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
