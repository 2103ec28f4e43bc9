//! A library's files are found in every usual layout.

use pubsub_sys::Layout;
use rstest::rstest;

use crate::support::{HEADER, folder, utf16};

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
#[case("other.h", "", "found neither PubSubClient.h nor a class with its methods")]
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
#[case("library.json", r#"{"build": {"flags": [1]}}"#.into(), "cannot read build.flags")]
#[case("library.json", r#"{"build": {"flags": "-DA='"}}"#.into(), "cannot read build.flags")]
#[case("library.json", r#"{"build": {"srcFilter": "*.cpp"}}"#.into(), "cannot read build.srcFilter")]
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

/// A folder in which each `.h` is a client, whose class is named after its file.
fn clients(files: &str) -> tempfile::TempDir {
    let text = |name: &str| {
        let class = std::path::Path::new(name).file_stem().unwrap().to_str().unwrap();
        HEADER.replace("PubSubClient", class)
    };
    let texts: Vec<_> = files.split(' ').map(|name| (name, text(name))).collect();
    folder(&texts.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>())
}

#[rstest]
#[case::one_down("a/src/PubSubClient.h tests/PubSubClient.h .git/PubSubClient.h", "a")]
#[case::renamed("src/Mqtt.h", "")]
#[case::in_a_projects_sources("src/net/Mqtt.h", "src/net")]
#[case::dependency(
    ".pio/libdeps/uno/a/src/PubSubClient.h .pio/build/PubSubClient.h",
    ".pio/libdeps/uno/a"
)]
#[case::old_dependency(".piolibdeps/a/PubSubClient.h", ".piolibdeps/a")]
#[case::facade("lib/a/src/PubSubClient.h lib/a/src/core/Core.h", "lib/a")]
#[case::the_named_one_wins("src/PubSubClient.h lib/a/PubSubClient.h", "")]
fn finds_the_one_copy(#[case] files: &str, #[case] root: &str) {
    let folder = clients(files);
    let top = folder.path().canonicalize().unwrap();
    std::os::unix::fs::symlink(&top, top.join("circle")).unwrap();
    let layout = Layout::find(&top).unwrap();
    assert_eq!(layout.header, top.join(files.split(' ').next().unwrap()));
    assert_eq!(layout.root, top.join(root));
}

#[rstest]
#[case::of_the_usual_class("PubSubClient", "lib/a/PubSubClient.h")]
#[case::of_a_renamed_class("Mqtt", "lib/a/Mqtt.h")]
fn a_wrapper_or_a_comment_is_no_copy(#[case] class: &str, #[case] header: &str) {
    let folder = clients(header);
    let wrapper =
        HEADER.replace("PubSubClient", "Net").replace("int state()", &format!("{class} inner"));
    std::fs::write(folder.path().join("Net.h"), wrapper).unwrap();
    std::fs::write(folder.path().join("Old.h"), format!("/*{HEADER}*/")).unwrap();
    assert!(Layout::find(folder.path()).unwrap().header.ends_with(header));
}

#[rstest]
#[case::folders("lib/a/src/PubSubClient.h lib/b/Mqtt.h")]
#[case::headers_of_one_folder("src/A.h src/B.h")]
fn each_of_several_copies_is_listed_by_an_argument_that_selects_it(#[case] files: &str) {
    let folder = clients(files);
    let error = Layout::find(folder.path()).unwrap_err().to_string();
    let listed = error.lines().skip(1).map(|line| shlex::split(line).unwrap().remove(1));
    let top = folder.path().canonicalize().unwrap();
    let selected: Vec<_> = listed.map(|path| Layout::find(path).unwrap().header).collect();
    assert_eq!(selected, files.split(' ').map(|name| top.join(name)).collect::<Vec<_>>());
}

#[rstest]
#[case(r#""+<*> -<esp/>""#, "a.cpp b.c")]
#[case(r#"["+<*.cpp>"]"#, "a.cpp")]
#[case(r#"["+<**/*.cpp>", "-<esp/d*>"]"#, "a.cpp esp/c.cpp")]
#[case(r#"["-<*>", "+<esp/c.cpp>", "+<../port>"]"#, "../port/e.cpp esp/c.cpp")]
#[case(r#""-<a.cpp>""#, "b.c esp/c.cpp esp/d.cpp")]
#[case(r#""-<*>""#, "a.cpp b.c esp/c.cpp esp/d.cpp")]
fn follows_the_source_filter(#[case] filter: &str, #[case] sources: &str) {
    let folder =
        clients("src/PubSubClient.h src/a.cpp src/b.c src/esp/c.cpp src/esp/d.cpp port/e.cpp");
    let manifest = format!(r#"{{"build": {{"srcFilter": {filter}}}}}"#);
    std::fs::write(folder.path().join("library.json"), manifest).unwrap();
    let expected =
        sources.split(' ').map(|it| folder.path().join("src").join(it).canonicalize().unwrap());
    assert_eq!(Layout::find(folder.path()).unwrap().sources, expected.collect::<Vec<_>>());
}
