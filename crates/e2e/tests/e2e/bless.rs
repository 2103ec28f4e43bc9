//! Adopting a library with `--bless`.

use crate::user::*;

fn fork_with(findings: &[&str]) -> User {
    let user = User::new();
    user.copy_with_defects("lib", findings);
    user.write("lib/library.properties", "name=MyFork\nversion=1.0\n");
    user
}

#[test]
fn writes_a_ledger_that_is_green_and_then_leaves_it_alone() {
    let user = fork_with(&["F-02", "F-11", "F-38"]);
    user.run("--library lib").ends(RED).says("--library lib --bless");
    user.run("--library lib --findings mine.toml --bless")
        .ends(GREEN)
        .says(r#"added F-02 = { status = "open", fails = ["memory"] }"#);
    let ledger = user.read("mine.toml");
    user.run("--library lib --findings mine.toml").ends(GREEN).says("open findings (3)");
    user.run("--library lib --findings mine.toml --bless").ends(GREEN).says("is up to date");
    assert_eq!(user.read("mine.toml"), ledger);
}

#[test]
fn changes_only_what_ran_and_keeps_comments() {
    let user = fork_with(&["F-10"]);
    let ledger = "# ours\n[subjects.mine.findings]\nF-11 = \"open\"  # soon\nF-10 = \"hardened\"\n";
    user.write("findings.toml", ledger);
    user.run("--library lib --bless --finding F-11").ends(GREEN).says("changed F-11");
    assert_eq!(user.read("findings.toml"), ledger.replace("\"open\"", "\"hardened\""));
}

#[test]
fn never_excuses_a_baseline_failure() {
    let user = User::with_library();
    user.plant_in_publish("retained = false;");
    user.run("--library lib --bless publish::").ends(RED).says("publish::sets_retain");
    user.run("--library lib publish::").ends(RED);
}

#[test]
fn a_new_table_records_how_the_library_was_built() {
    let user = User::with_library();
    user.plant_silent_switch("lib");
    user.write("board/board_config.h", "#define SILENT BOARD_IS_SILENT\n");
    user.edit("lib/connection.cpp", "#include", "#include <board_config.h>\n#include");
    user.write("ci/keep", "");
    let run = "--library lib --findings ci/ledger.toml --finding F-11";
    user.run(run).ends(COULD_NOT_RUN);
    user.run(&format!("{run} --include board --define BOARD_IS_SILENT --bless")).ends(GREEN);
    user.run(run).ends(GREEN).says("1 expected failures");
}

#[test]
fn says_when_a_new_table_is_partial_or_a_table_is_another_librarys() {
    let user = fork_with(&["F-11"]);
    user.run("--library lib --finding F-11").says("written for PubSubClient");
    let bless = || user.run("--library lib --finding F-11 --bless").ends(GREEN);
    bless().says("holds only what ran").never_says("written for");
    bless().never_says("holds only what ran").never_says("written for");
}

#[test]
fn leaves_the_table_of_another_version_alone() {
    let (user, bless) = (fork_with(&["F-11"]), "--library lib --finding F-11 --bless");
    user.run(bless).ends(GREEN);
    let first = user.read("findings.toml");
    user.copy_reference("lib");
    user.write("lib/library.properties", "name=MyFork\nversion=2.0\n");
    user.run(bless).ends(GREEN).says("added [subjects.myfork-2-0]");
    assert!(user.read("findings.toml").starts_with(&first));
}
