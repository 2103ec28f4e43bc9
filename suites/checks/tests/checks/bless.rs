//! Adopting a library with `--bless`.

use crate::sandbox::*;

fn fork_with(defects: &str) -> Sandbox {
    let sandbox = Sandbox::with_library();
    sandbox.write("lib/library.properties", "name=MyFork\nversion=1.0\n");
    let defines: String = defects.split(' ').map(|id| format!("#define DEFECT_{id} 1\n")).collect();
    sandbox.write("lib/defects.h", defines + &sandbox.read("lib/defects.h"));
    sandbox
}

#[test]
fn writes_a_ledger_that_is_green_and_then_leaves_it_alone() {
    let sandbox = fork_with("F02 F11 F38");
    sandbox.run("--library lib").ends(RED).says("--library lib --bless");
    sandbox
        .run("--library lib --findings mine.toml --bless")
        .ends(GREEN)
        .says(r#"added F-02 = { status = "open", fails = ["memory"] }"#);
    let ledger = sandbox.read("mine.toml");
    sandbox.run("--library lib --findings mine.toml").ends(GREEN).says("open findings (3)");
    sandbox.run("--library lib --findings mine.toml --bless").ends(GREEN).says("is up to date");
    assert_eq!(sandbox.read("mine.toml"), ledger);
}

#[test]
fn changes_only_what_ran_and_keeps_comments() {
    let sandbox = fork_with("F10");
    let ledger = "# ours\n[subjects.mine.findings]\nF-11 = \"open\"  # soon\nF-10 = \"hardened\"\n";
    sandbox.write("findings.toml", ledger);
    sandbox.run("--library lib --bless --finding F-11").ends(GREEN).says("changed F-11");
    assert_eq!(sandbox.read("findings.toml"), ledger.replace("\"open\"", "\"hardened\""));
}

#[test]
fn never_excuses_a_baseline_failure() {
    let sandbox = Sandbox::with_library();
    sandbox.plant_in_publish("retained = false;");
    sandbox.run("--library lib --bless publish::").ends(RED).says("publish::sets_retain");
    sandbox.run("--library lib publish::").ends(RED);
}

#[test]
fn a_new_table_records_how_the_library_was_built() {
    let sandbox = Sandbox::with_library();
    sandbox.write("board/board_config.h", "#define DEFECT_F11 SILENT\n");
    sandbox.write(
        "lib/defects.h",
        format!("#include <board_config.h>\n{}", sandbox.read("lib/defects.h")),
    );
    sandbox.write("ci/keep", "");
    let run = "--library lib --findings ci/ledger.toml --finding F-11";
    sandbox.run(run).ends(COULD_NOT_RUN);
    sandbox.run(&format!("{run} --include board --define SILENT --bless")).ends(GREEN);
    sandbox.run(run).ends(GREEN).says("1 expected failures");
}

#[test]
fn says_when_a_new_table_is_partial_or_a_table_is_another_librarys() {
    let sandbox = fork_with("F11");
    sandbox.run("--library lib --finding F-11").says("written for PubSubClient");
    let bless = || sandbox.run("--library lib --finding F-11 --bless").ends(GREEN);
    bless().says("holds only what ran").never_says("written for");
    bless().never_says("holds only what ran").never_says("written for");
}
