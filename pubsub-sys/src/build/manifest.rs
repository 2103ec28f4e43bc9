//! What a library says about itself, in `library.properties` and `library.json`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub source_folder: String,
    pub include_folder: String,
}

impl Manifest {
    pub fn read(root: &Path) -> Result<Self> {
        let properties = text(&root.join("library.properties"))?;
        let json_path = root.join("library.json");
        let json: Value = match text(&json_path)?.trim() {
            "" => Value::Null,
            json => serde_json::from_str(json)
                .with_context(|| format!("{} is not valid JSON", json_path.display()))?,
        };
        let in_json = |pointer: &str| filled(json.pointer(pointer)?.as_str()?);
        let property = |key: &str| {
            let mut pairs = properties.split(['\r', '\n']).filter_map(|line| line.split_once('='));
            filled(pairs.rfind(|(name, _)| name.trim().eq_ignore_ascii_case(key))?.1)
        };
        Ok(Self {
            name: property("name").or_else(|| in_json("/name")),
            version: property("version").or_else(|| in_json("/version")),
            source_folder: in_json("/build/srcDir").unwrap_or_else(|| "src".into()),
            include_folder: in_json("/build/includeDir").unwrap_or_else(|| "include".into()),
        })
    }
}

fn filled(value: &str) -> Option<String> {
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Empty if there is no such file. An author's name in Latin-1 is no reason to fail.
fn text(path: &Path) -> Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
