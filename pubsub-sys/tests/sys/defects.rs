//! The patches that put defects into the reference client.

use std::fs;
use std::path::Path;

use pubsub_sys::{Recipe, ReferenceClient, Source};
use rstest::rstest;

use crate::support::*;

fn client(defines: &[&str]) -> ReferenceClient {
    ReferenceClient::new(defines).unwrap()
}

/// The defects proper, without the wrong fixes, which are alternatives to them.
fn findings_defects() -> Vec<String> {
    let mut defects = ReferenceClient::defects().unwrap();
    defects.retain(|name| name.matches('_').count() == 1 || name == "DEFECT_F03_DEADLINE");
    defects
}

#[test]
fn each_patch_has_a_description_and_a_define_of_its_own_and_changes_the_client() {
    let defects = ReferenceClient::defects().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cpp/defects");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(defects.len(), files.len());
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        assert!(text.lines().next().unwrap().ends_with('.'), "{}", file.display());
    }
    for name in defects {
        assert!(client(&[&name]) != client(&[]), "{name} changes nothing");
    }
}

#[test]
fn the_findings_defects_combine_in_pairs_and_all_at_once() {
    let defects = findings_defects();
    for (count, first) in defects.iter().enumerate() {
        for second in &defects[..count] {
            let both = client(&[first, second]);
            assert!(both != client(&[first]) && both != client(&[second]), "{first} {second}");
        }
    }
    let recipe = Recipe { defines: defects, ..Recipe::new(Source::Bundled, false) };
    toolchain().build(&recipe).unwrap();
}

#[rstest]
#[case(&["DEFECT_F05=1"], &["DEFECT_F05"])]
#[case(&[" DEFECT_F05 = 1 "], &["DEFECT_F05"])]
#[case(&["DEFECT_F05", "DEFECT_F05"], &["DEFECT_F05"])]
#[case(&["DEFECT_F05=0", "DEFECT_F05"], &["DEFECT_F05"])]
#[case(&["DEFECT_F05", "DEFECT_F05=0"], &[])]
#[case(&["DEFECT_F11", "DEFECT_F05"], &["DEFECT_F05", "DEFECT_F11"])]
#[case(&["MQTT_KEEPALIVE=5"], &[])]
fn defines_select_the_same(#[case] these: &[&str], #[case] those: &[&str]) {
    assert_eq!(client(these), client(those));
}

#[rstest]
#[case("DEFECT_F99", "has no defect DEFECT_F99")]
#[case("DEFECT_F99=0", "has no defect DEFECT_F99")]
#[case("DEFECT_F05=yes", "or DEFECT_F05=0 to leave it out")]
fn a_wrong_define_is_refused(#[case] define: &str, #[case] words: &str) {
    let error = ReferenceClient::new(&[define]).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[rstest]
#[case::stale("flows.cpp", "@@ -1 +0,0 @@\n-gone\n", "flows.cpp:1 must occur exactly once")]
#[case::ambiguous("flows.cpp", "@@ -1 +0,0 @@\n-}\n", "flows.cpp:1 must occur exactly once")]
#[case::no_context("flows.cpp", "@@ -1,0 +2 @@\n+new\n", "flows.cpp:1 must occur exactly once")]
#[case::no_file("gone.cpp", "@@ -1 +0,0 @@\n-}\n", "has no gone.cpp")]
fn a_hunk_with_no_one_place_is_refused(
    #[case] file: &str,
    #[case] hunk: &str,
    #[case] words: &str,
) {
    let patch = format!("--- a/{file}\n+++ b/{file}\n{hunk}");
    let error = client(&[]).patched(&patch).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_patch_as_git_writes_it_applies_despite_stale_line_numbers() {
    let patch = "What it is.\n\ndiff --git a/flows.cpp b/flows.cpp\nindex 1111111..2222222 100644\n\
        --- a/flows.cpp\n+++ b/flows.cpp\n@@ -900 +900 @@ heading\n-  free(flow);\n+  // leaks\n";
    let copy = folder(&[]);
    client(&[]).patched(patch).unwrap().write(copy.path()).unwrap();
    let text = fs::read_to_string(copy.path().join("flows.cpp")).unwrap();
    assert!(text.contains("flow->next;\n  // leaks\n}"), "{text}");
}

#[test]
fn a_patched_build_mentions_the_words_of_changed_and_unchanged_files() {
    let defines = vec!["DEFECT_F05".into()];
    let built = toolchain().build(&Recipe { defines, ..Recipe::new(Source::Bundled, false) });
    let built = built.unwrap();
    assert!(built.mentions("MQTT_MAX_TRANSFER_SIZE") && built.mentions("SMALLEST_BUFFER"));
}
