use conform_harness::FailureKind::{self, Check, Crash, Hang, Memory};
use conform_runner::ledger::{Ledger, Table};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::bless::{blessing, saved};
use crate::{CATALOG, ran};

/// Each way that TOML can lay a subject out.
const LAYOUTS: &[&str] = &[
    "",
    "# Only a comment",
    "[subjects.other]\n# Last",
    "subjects = { other = {} }",
    "subjects.other.name = 'x'",
    "subjects.mine = { findings = { F-05 = 'open' } }",
    "[subjects]\nmine.name = 'x'\nother.name = 'y'",
    "[subjects.mine]\nfindings.F-02.status = 'open'\ndeviations = { 'base::pings' = 'x' }",
    "[subjects.mine.findings.f-05]\nstatus = 'hardened'\nfails = 1\npasses = ['gone', 2]",
    "[subjects.mine.findings.F-05]\nstatus = 'hardened'\nfails.stale = 1\n[subjects.mine.deviations.'base::pings']\nreason = 'x'",
    "[subjects.mine.findings]\r\nF-05 = {\r\n status = 'open', # Why\r\n passes = ['write::connect'], # And\r\n}",
    "[subjects.mine.findings]\nF-02 = { status = 'open', fails = ['hang'], passes = ['length::id'] }\nF-05 = 'hardened'",
];

/// For each case, how it fails, or `None` if it is not run.
fn runs() -> impl Strategy<Value = Vec<Option<Vec<FailureKind>>>> {
    let kinds = prop_oneof![Just(vec![]), subsequence(vec![Check, Memory, Crash, Hang], 1..3)];
    proptest::collection::vec(proptest::option::weighted(0.7, kinds), CATALOG.cases.len())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn blessing_makes_what_ran_green_and_leaves_the_rest(layout in select(LAYOUTS), runs in [runs(), runs()]) {
        let (_folder, path) = saved(layout);
        let load = || {
            let ledger = Ledger::load(&path, &CATALOG).unwrap();
            let table: Table = ledger.select(Some("mine"), None, true).unwrap();
            (ledger, table)
        };
        for run in runs {
            let results: Vec<_> = CATALOG.cases.iter().zip(run).filter_map(|(case, kinds)| Some(ran(&case.name, &kinds?))).collect();
            let (ledger, before) = load();
            ledger.bless(&blessing(&before, &results), &CATALOG).unwrap();
            let (ledger, after) = load();
            let judged = after.judge(&CATALOG, results.clone(), true);
            for case in &CATALOG.cases {
                match judged.iter().find(|judged| judged.case().name == case.name) {
                    Some(judged) if case.finding.is_some() || judged.charged.ran.observation.passed() => {
                        prop_assert_eq!(judged.red(), None, "{} is red", case.name);
                    }
                    _ => prop_assert_eq!(after.expects_failure(case), before.expects_failure(case)),
                }
            }
            prop_assert!(ledger.bless(&blessing(&after, &results), &CATALOG).unwrap().is_empty());
            prop_assert!(std::fs::read_to_string(&path).unwrap().matches('#').count() >= layout.matches('#').count());
        }
    }
}
