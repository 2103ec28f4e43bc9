//! What a report says of the subject and its build.

use crate::commit::Commit;
use crate::executor::Executor;
use crate::report::Setting;
use crate::target::Target;

pub fn setting(target: &Target, executor: &Executor) -> Setting {
    let (id, built) = (target.table.id.clone(), executor.description.clone());
    let title = match &target.identity {
        Some(library) => {
            let folder = || Some(library.root.file_name()?.display().to_string());
            Vec::from_iter(
                library.name.clone().or_else(folder).into_iter().chain(library.version.clone()),
            )
            .join(" ")
        }
        None if built.is_example => format!("The bundled client, as \"{id}\""),
        None => id.clone(),
    };
    let reported = target.identity.as_ref().filter(|_| target.options.report.is_some());
    let commit = reported.and_then(|library| Commit::of(&library.root));
    Setting {
        id,
        title,
        stand_in: built.is_example,
        folder: target.identity.as_ref().map(|library| library.root.display().to_string()),
        uncommitted_changes: commit.as_ref().map(|commit| commit.has_changes),
        commit: commit.map(|commit| commit.id),
        ledger: target.ledger.path().display().to_string(),
        board: target.order.board.name(),
        defines: built.defines,
        compiler: built.compiler,
        sanitizers: built.sanitizers,
    }
}
