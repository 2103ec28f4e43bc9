//! A library's files are found in every usual layout.

use pubsub_sys::Layout;
use rstest::rstest;

use crate::support::{folder, utf16};

const MOVED: &str = r#"{ "build": { "srcDir": "./code/", "includeDir": "api" } }"#;

#[rstest]
#[case::arduino("src/PubSubClient.h src/a.cpp src/deep/b.c stray.cpp", "src/a.cpp src/deep/b.c")]
#[case::flat("PubSubClient.h a.cpp B.CPP utility/c.cc other/d.cpp", "B.CPP a.cpp utility/c.cc")]
#[case::platformio("include/PubSubClient.h src/a.cpp test/b.cpp", "src/a.cpp")]
#[case::header_only("src/PubSubClient.h examples/a.cpp", "")]
#[case::clutter("src/PubSubClient.h src/._a.cpp src/Tests/b.cpp src/examples/c.cpp", "")]
#[case::moved("library.json api/PubSubClient.h code/a.cpp src/b.cpp", "code/a.cpp")]
fn finds_the_sources(#[case] files: &str, #[case] sources: &str) {
    let folder = folder(&files.split(' ').map(|name| (name, MOVED)).collect::<Vec<_>>());
    let root = folder.path().canonicalize().unwrap();
    let layout = Layout::find(folder.path()).unwrap();
    let sources: Vec<_> = sources.split_whitespace().map(|name| root.join(name)).collect();
    assert_eq!((&layout.root, &layout.sources), (&root, &sources));
    assert!(layout.includes.iter().any(|folder| folder.join("PubSubClient.h").exists()));
    for inner in layout.includes.iter().filter(|folder| !folder.ends_with("utility")) {
        assert_eq!(Layout::find(inner).unwrap(), layout);
    }
}

#[rstest]
#[case("name=Fork\nversion=1.2\n", "", Some(("Fork", "1.2")))]
#[case("\u{feff}Name = Fork \r\n\r\n#version=0\r\n version=1.2", "", Some(("Fork", "1.2")))]
#[case("name=Fork", "\u{feff}{\"name\": \"Other\", \"version\": \"3\"}", Some(("Fork", "3")))]
#[case("name=\"My Fork\"\nversion = '1.2' ", "", Some(("My Fork", "1.2")))]
#[case("name=Bob's\nversion=“1.2”", "{\"version\": 1.2}", Some(("Bob's", "1.2")))]
#[case("name=", "{}", None)]
fn reads_name_and_version(
    #[case] properties: &str,
    #[case] json: &str,
    #[case] expected: Option<(&str, &str)>,
) {
    let files =
        [("PubSubClient.h", ""), ("library.properties", properties), ("library.json", json)];
    let layout = Layout::find(folder(&files).path()).unwrap();
    assert_eq!((layout.name.as_deref(), layout.version.as_deref()), expected.unzip());
}

#[rstest]
#[case("other.h", "", "looked for PubSubClient.h there, in src/ and in include/")]
#[case("other.h", "absent", "cannot open the library folder")]
#[case("PubSubClient.h", "PubSubClient.h", "is a file")]
#[case("library.json", "", "library.json is not valid JSON")]
fn says_what_is_wrong(#[case] file: &str, #[case] named: &str, #[case] message: &str) {
    let error = Layout::find(folder(&[(file, "{")]).path().join(named)).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
}

#[rstest]
#[case("library.properties", utf16("\u{feff}name=Fork"), "library.properties is in UTF-16")]
#[case("library.properties", utf16("name=Fork"), "library.properties is in UTF-16")]
#[case("library.properties", b"\xfe\xff\0n".into(), "library.properties is in UTF-16")]
#[case("library.json", utf16("\u{feff}{}"), "library.json is in UTF-16")]
#[case("library.properties", "name: Fork".into(), "write name=")]
#[case("library.json", r#"{"version": 2.10}"#.into(), "put the version in quotes")]
fn a_manifest_is_never_misread(
    #[case] file: &str,
    #[case] contents: Vec<u8>,
    #[case] message: &str,
    #[values("", "src")] named: &str,
) {
    let folder = folder(&[("src/PubSubClient.h", "")]);
    std::fs::write(folder.path().join(file), contents).unwrap();
    let error = Layout::find(folder.path().join(named)).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
}
