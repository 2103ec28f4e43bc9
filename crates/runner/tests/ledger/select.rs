use rstest::rstest;

use crate::parse;

const SEVERAL: &str = "default = 'Sample'
[subjects]
sample = {}
old = { name = 'PubSubClient', version = '2.7' }
pubsubclient = { name = 'PubSubClient', version = '2.8' }
p3 = { name = 'PubSubClient3', version = '3.0' }";

#[rstest]
#[case::empty("", None, "sample")]
#[case::only_table("[subjects.mine]", None, "mine")]
#[case::default(SEVERAL, None, "sample")]
#[case::named(SEVERAL, Some(" P3"), "p3")]
#[case::built_in("[subjects.mine]", Some("rumqttc"), "rumqttc")]
fn without_a_library(#[case] text: &str, #[case] subject: Option<&str>, #[case] id: &str) {
    assert_eq!(parse(text).unwrap().select(subject, None, false).unwrap().id, id);
}

#[rstest]
#[case::name_and_version(SEVERAL, Some("PubSubClient"), "2.7", "old", "old")]
#[case::name_alone(SEVERAL, Some("pubsubclient3"), "9", "p3", "p3-9")]
#[case::name_of_several(SEVERAL, Some("PubSubClient"), "2.9", "pubsubclient", "pubsubclient-2-9")]
#[case::stranger(SEVERAL, Some("MyFork"), "1", "pubsubclient", "myfork")]
#[case::nameless(SEVERAL, None, "1", "pubsubclient", "unnamed")]
#[case::id_is_taken(SEVERAL, Some("Old"), "1", "pubsubclient", "old-fork")]
#[case::only_table("[subjects.mine]", Some("MyFork"), "1", "mine", "mine")]
#[case::only_table_of_another(
    "[subjects.mine]\nname = 'Mine'",
    Some("MyFork"),
    "1",
    "mine",
    "myfork"
)]
#[case::only_the_stand_in("[subjects.sample]", Some("MyFork"), "1", "myfork", "myfork")]
#[case::empty("", Some("MyFork"), "1", "myfork", "myfork")]
#[case::empty_and_nameless("", None, "1", "pubsubclient", "pubsubclient")]
#[case::named_like_a_built_in("", Some("Reference"), "1", "reference-fork", "reference-fork")]
fn with_a_library(
    #[case] text: &str,
    #[case] name: Option<&str>,
    #[case] version: &str,
    #[case] to_judge: &str,
    #[case] to_bless: &str,
) {
    let library = Some(&crate::identity(name, version));
    let ids = [false, true]
        .map(|creating| parse(text).unwrap().select(None, library, creating).unwrap().id);
    assert_eq!(ids, [to_judge, to_bless]);
}

#[test]
fn an_unknown_subject_is_only_for_creating() {
    let ledger = parse(SEVERAL).unwrap();
    let error = ledger.select(Some("p4"), None, false).unwrap_err().to_string();
    assert!(error.ends_with("unknown subject `p4`; the nearest is `p3`"), "{error}");
    assert_eq!(ledger.select(Some("p4"), None, true).unwrap().id, "p4");
}

#[test]
fn several_tables_need_a_default() {
    let error = parse("[subjects.a]\n[subjects.b]")
        .unwrap()
        .select(None, None, false)
        .unwrap_err()
        .to_string();
    assert!(error.ends_with("--subject: a, b"), "{error}");
}

#[rstest]
fn another_librarys_table_cannot_be_named_for_blessing(#[values("p3", "sample")] subject: &str) {
    let library = crate::identity(Some("MyFork"), "1");
    let error = parse(SEVERAL).unwrap().select(Some(subject), Some(&library), true).unwrap_err();
    assert!(error.to_string().contains("describes another library"), "{error}");
}
