//! `--interop`: runs the clients against a real mosquitto, and checks the scripted broker by it.

use anyhow::{Result, ensure};
use conform_harness::interop::PORT_VARIABLE;
use conform_harness::subject::Order;
use conform_harness::{Case, INTEROP};
use conform_sandbox::printable;

use super::{libtest, suite};
use crate::ledger::{Table, Verdict};
use crate::mosquitto::Mosquitto;
use crate::report::{field, heading};
use crate::results::Colour;
use crate::target::Target;

pub fn run(target: &Target) -> Result<Colour> {
    let (options, program) = (target.options, target.program);
    let companion = Order {
        id: program.interop_companion.into(),
        library: None,
        defines: Vec::new(),
        board: Default::default(),
        ..target.order.clone()
    };
    let orders = [Some(&target.order), Some(&companion).filter(|it| it.id != target.order.id)];
    let plans: Vec<_> = orders
        .into_iter()
        .flatten()
        .map(|order| {
            let name = |case| name(order, case);
            let named = program
                .catalog
                .cases
                .iter()
                .filter(|case| case.api == INTEROP)
                .map(|case| (name(case), case));
            let (names, cases): (Vec<_>, Vec<_>) =
                named.filter(|(name, _)| libtest::is_selected(options, name)).unzip();
            (order, names, cases)
        })
        .collect();
    let names = || plans.iter().flat_map(|(_, names, _)| names).map(String::as_str);
    ensure!(names().next().is_some(), "no exercise is selected; --interop --list shows them");
    if options.libtest.list {
        libtest::list(options, names());
        return Ok(Colour::Green);
    }

    let mosquitto = Mosquitto::start()?;
    let (mut trials, mut is_red) = (Vec::new(), false);
    for (order, _, cases) in &plans {
        let executor =
            target.executor(order, &[(PORT_VARIABLE.into(), mosquitto.port.to_string().into())])?;
        if order.id == target.order.id {
            let broker =
                field("broker", &format!("{} on 127.0.0.1:{}", mosquitto.version, mosquitto.port));
            options.say(format!(
                "{}\n{}",
                heading(target, &executor.description),
                broker.trim_end()
            ));
        }
        // A real broker remembers, so a failure cannot be run again for its timeline.
        let results = executor.run(cases, true, |_| true)?;
        // No ledger has a say here.
        let mut table = Table::default();
        table.lacks = results.iter().flat_map(|ran| ran.missing.clone()).collect();
        let mut run = suite::judge(target, &executor, &table, results);
        for judged in &mut run.selected {
            if let Verdict::Red(red) = &mut judged.verdict {
                red.advice.clear();
                is_red = true;
            }
        }
        trials.extend(libtest::trials(options, &run, |case| name(order, case)));
        suite::tell_asides(target, &run);
    }
    libtest::tell(options, trials);
    Ok(Colour::red_if(is_red))
}

/// `sample::connect`, since each case runs on several subjects.
fn name(order: &Order, case: &Case) -> String {
    printable(&format!("{}::{}", order.id, case.name.rsplit("::").next().unwrap_or_default()))
}
