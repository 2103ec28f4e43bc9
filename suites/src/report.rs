//! `--report DIR`: hands a finished run to the runner's reports.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use conform_runner::ledger::Table;
use conform_runner::report::{self, Omission, Report, Run, Selected, Setting};

use crate::findings::FINDINGS;
use crate::lab::Lab;
use crate::registry::{CASES, Listed};
use crate::subject::Subject;
use crate::suite::Judged;

pub fn write(
    folder: &Path,
    subject: &Subject,
    lab: &Lab,
    table: &Table,
    judged: &[Judged],
) -> Result<()> {
    let selected = judged.iter().map(|Judged { listed, verdict, trace }| {
        let fit = lab.fit(listed.case);
        Selected {
            info: &listed.info,
            verdict,
            observation: &trace.observation,
            timelines: &trace.timelines,
            missing: fit.missing,
            build_error: fit.build_error,
            rerun: subject.command_with(&["--nocapture", "--exact", &listed.info.name]),
        }
    });
    let reported: HashSet<_> = judged.iter().map(|case| case.listed.index).collect();
    let why = |listed: &Listed| match subject.speaks(listed.case.scope) {
        true => Omission::FilteredOut,
        false => Omission::OtherApi,
    };
    let omitted = CASES.iter().filter(|listed| !reported.contains(&listed.index));
    let run = Run {
        setting: setting(subject, lab),
        table,
        findings: FINDINGS,
        selected: selected.collect(),
        omitted: omitted.map(|listed| (&listed.info, why(listed))).collect(),
    };
    report::write(&Report::new(&run), folder)
}

fn setting(subject: &Subject, lab: &Lab) -> Setting {
    let (id, recipe) = (subject.table.id.clone(), subject.recipe.as_ref());
    let stand_in = recipe.is_some() && subject.layout.is_none();
    let (name, version) = match &subject.layout {
        Some(layout) => {
            let folder = || Some(layout.root.file_name()?.display().to_string());
            (layout.name.clone().or_else(folder), layout.version.clone())
        }
        None if stand_in => (Some(format!("The bundled client, as \"{id}\"")), None),
        None => (Some(id.clone()), None),
    };
    Setting {
        id,
        title: Vec::from_iter(name.into_iter().chain(version)).join(" "),
        stand_in,
        folder: subject.layout.as_ref().map(|layout| layout.root.display().to_string()),
        ledger: subject.ledger.path().display().to_string(),
        defines: recipe.map(|recipe| recipe.defines.clone()).unwrap_or_default(),
        compiler: lab.compiler(),
        sanitizers: recipe.is_some_and(|recipe| recipe.sanitize),
    }
}
