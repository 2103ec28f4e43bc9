use client_api::Publish;
use conform_harness::{Expectation, Instruction, Pattern, Scenario, Step, notation};
use mock_transport::notation::abc;
use mock_transport::{Entry, Event, Pace, Stimulus, Timeline};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::generator::generated;
use crate::parsed;

/// Any bytes, with the runs that the notation abbreviates.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        vec(any::<u8>(), 0..8),
        vec(select(b"0123456789abcdef #\"'\\|.".to_vec()), 0..8),
        (0..60usize).prop_map(|length| abc(length).into_bytes()),
        (any::<u8>(), 0..60usize).prop_map(|(byte, count)| vec![byte; count]),
    ];
    vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

fn scenario() -> impl Strategy<Value = Scenario> {
    any::<u64>().prop_map(|number| generated(0, number))
}

/// As Wireshark, `hexdump -C` or `xxd` would print them.
fn dump(bytes: &[u8], tool: u8) -> String {
    let row = |(index, row): (usize, &[u8])| {
        let shown = |byte: &u8| if (b' '..=b'~').contains(byte) { char::from(*byte) } else { '.' };
        let text: String = row.iter().map(shown).collect();
        let hex: Vec<_> = row.iter().map(|byte| format!("{byte:02x}")).collect();
        let pairs: Vec<_> = hex.chunks(2).map(|pair| pair.concat()).collect();
        match tool {
            0 => format!("{:04x}   {:<48}  {text}\n", index * 16, hex.join(" ")),
            1 => format!("{:08x}  {:<48}  |{text}|\n", index * 16, hex.join(" ")),
            _ => format!("{:08x}: {:<39}  {text}\n", index * 16, pairs.join(" ")),
        }
    };
    bytes.chunks(16).enumerate().map(row).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_scenario_reads_back(scenario in scenario()) {
        prop_assert_eq!(parsed(&scenario.to_string()), scenario);
    }

    #[test]
    fn a_printed_timeline_reads_back(scenario in scenario(), at: u32, noise in bytes()) {
        let entries = scenario.steps().flat_map(|line| {
            [Event::Step(line.to_string()), Event::Received(noise.clone())]
        });
        let timeline = Timeline(entries.map(|event| Entry { at: at.into(), event }).collect());
        prop_assert_eq!(parsed(&timeline.to_string()), scenario);
    }

    #[test]
    fn any_bytes_read_back(first in bytes(), second in bytes(), after: u32, wild: u8) {
        let pattern = first.iter().map(|byte| Some(*byte).filter(|byte| byte % 4 != wild % 4));
        let pace = Pace { after: after.into(), ..Pace::default() };
        let scenario = Scenario(vec![
            Instruction::Do(Stimulus::Send(first.clone(), pace).into()),
            Instruction::Do(Step::Call(Publish::bytes(&first, &second).into())),
            Instruction::Expect(Expectation::Sent { pattern: Pattern(pattern.collect()), exactly: wild > 127 }),
            Instruction::Expect(Expectation::Delivered(Some((first, second)))),
        ]);
        prop_assert_eq!(parsed(&scenario.to_string()), scenario);
    }

    #[test]
    fn any_dump_reads_back(bytes in bytes(), tool in 0..3u8) {
        let sent = Scenario::from_iter([Stimulus::send(&bytes).into()]);
        prop_assert_eq!(parsed(&format!("rx\n{}", dump(&bytes, tool))), sent);
    }

    #[test]
    fn a_damaged_file_is_refused_at_a_line_that_it_has_or_prints_as_it_reads(
        scenario in scenario(),
        damage in vec((any::<Index>(), select("\"\\#*+=(){}?$-: \n0xé".chars().collect::<Vec<_>>())), 1..4),
    ) {
        let mut letters: Vec<_> = scenario.to_string().chars().collect();
        for (at, letter) in damage {
            *at.get_mut(&mut letters) = letter;
        }
        let text = String::from_iter(letters);
        match notation::parse(text.as_bytes()) {
            Ok(read) => prop_assert_eq!(parsed(&read.scenario.to_string()), read.scenario),
            Err(error) => {
                let line = text.lines().nth(error.place.line - 1).unwrap();
                prop_assert!(error.place.column <= line.chars().count() + 1);
            }
        }
    }
}
