//! A statement is violated or met only by what is about that very statement.

use rstest::rstest;

use crate::user::*;

#[rstest]
#[case::drains_then_closes(
    "--subject reference --define DEFECT_NONE_DRAINS_THEN_CLOSES",
    "4.8.0-2",
    "met"
)]
#[case::closes_on_qos2(
    "--subject reference --define DEFECT_NONE_CLOSES_ON_QOS2",
    "4.3.3-2",
    "not-exercised"
)]
#[case::never_resends("--subject reference --define DEFECT_F48", "3.1.3-2", "not-exercised")]
#[case::never_resends_nor_discards(
    "--subject reference --define DEFECT_F48",
    "3.1.2-6",
    "not-exercised"
)]
#[case::short_ids("--subject reference --define DEFECT_BASELINE_SHORT_IDS", "3.1.3-4", "met")]
#[case::a_long_call_inside_the_keep_alive("--subject sample", "3.1.2-23", "met")]
fn stands_so(#[case] subject: &str, #[case] statement: &str, #[case] verdict: &str) {
    let user = User::new();
    user.run(&format!("{subject} --statement {statement} --bless --report out"));
    let report = user.report();
    assert_eq!(
        entry(&report["statements"], "id", &format!("MQTT-{statement}"))["verdict"],
        verdict
    );
}

#[test]
fn a_keep_alive_that_is_announced_wrongly_is_red_and_violates_nothing() {
    let user = User::new();
    user.run("--subject reference --define DEFECT_BASELINE_LONG_KEEP_ALIVE --report out").ends(RED);
    assert_eq!(statements_with(&user.report(), "violated"), 0);
}
