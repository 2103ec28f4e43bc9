use conform_harness::FailureKind::Check;
use rstest::rstest;
use serde_json::json;

use super::*;

fn page(fakes: &[Fake]) -> String {
    report(fakes, Setting::default()).html()
}

/// What lies between the first `start` and the next `end`.
fn part<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    page.split_once(start).map_or("", |(_, rest)| rest.split_once(end).unwrap().0)
}

fn violating_and_losing(finding: Option<&'static str>) -> Fake {
    let mut fake = losing_a_message(finding);
    fake.failures[0].statements.push(CITED.into());
    fake
}

#[test]
fn a_green_run_leads_with_its_defects() {
    let fakes = [violating_and_losing(OPEN), failing(CALLERS, Check), passing(HARDENED)];
    assert_eq!(json(&fakes)["verdict"], "green");
    let page = page(&fakes);
    let lead = part(&page, "<header>", "green: as recorded");
    for words in [
        "Does not conform",
        "<b>2</b> open findings",
        "1 critical",
        "1 low",
        "1 hardened",
        "<b>1</b> statement violated, <b>0</b> met",
    ] {
        assert!(lead.contains(words), "{words}: {lead}");
    }
}

#[rstest]
#[case(failing(OPEN, Check), "Has open defects")]
#[case(failing(HARDENED, Check), "Has open defects")]
#[case(failing(None, Check), "Fails some cases")]
#[case(Fake { failures: vec![failure(Check, "odd")], ..passing(None) }, "Fails some cases")]
#[case(passing(None), "No defect seen in what was exercised")]
fn the_headline_claims_no_more_than_was_seen(#[case] fake: Fake, #[case] headline: &str) {
    assert_eq!(part(&page(&[fake]), "class=\"headline\">", "<"), headline);
}

#[rstest]
#[case::earned(vec![passing(HARDENED)], "hardened", json!("hardened"))]
#[case::just_fixed(vec![passing(OPEN)], "hardened", json!("hardened"))]
#[case::regressed(vec![failing(HARDENED, Check)], "open", json!("open"))]
#[case::never_reached(vec![Fake { idle: Some(Idle::Finding), ..passing(HARDENED) }], "not-exercised", json!("not-exercised"))]
#[case::half_run(vec![passing(HARDENED), omitted(HARDENED, Omission::FilteredOut)], "not-exercised", Value::Null)]
#[case::half_fixed(vec![passing(OPEN), omitted(OPEN, Omission::FilteredOut)], "open", Value::Null)]
fn a_finding_is_listed_by_what_the_run_earned(
    #[case] fakes: Vec<Fake>,
    #[case] section: &str,
    #[case] status: Value,
) {
    let page = page(&fakes);
    let listed = part(&page, &format!("<section id=\"{section}\">"), "</section>");
    assert!(listed.contains(fakes[0].finding.unwrap()), "{page}");
    assert_eq!(page.matches("<section").count(), 1);
    assert_eq!(json(&fakes)["findings"][0]["status"], status);
}

#[test]
fn an_open_finding_says_why_it_stays_and_how_to_live_with_it() {
    let page = page(&[failing(OPEN, Check)]);
    for words in ["Kept open: we &lt;need&gt; it", "every board", "call it less"] {
        assert!(page.contains(words), "{words}");
    }
}

#[rstest]
fn a_failure_in_another_case_links_to_its_finding_and_back(
    #[values(None, HARDENED)] owner: Option<&'static str>,
) {
    let fakes = [violating_and_losing(owner), failing(OPEN, Check)];
    assert_eq!(json(&fakes)["cases"][0]["charged_elsewhere"][0]["finding"], "F-01");
    let page = page(&fakes);
    assert!(part(&page, "id=\"topic::case0\"", "</details>").contains("href=\"#F-01\""));
    assert!(part(&page, "id=\"F-01\"", "</section>").contains("href=\"#topic::case0\""));
    for link in page.split("href=\"#").skip(1) {
        let id = link.split_once('"').unwrap().0;
        assert_eq!(page.matches(&format!(" id=\"{id}\"")).count(), 1, "{id}");
    }
}
