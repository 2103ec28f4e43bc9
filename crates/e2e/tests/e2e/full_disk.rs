//! Output that cannot be written.

use std::fs::{self, File};

use rstest::rstest;

use crate::user::*;

const ONE_CASE: &str = "--subject reference --exact connect::sends_connect_once";

fn full() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

/// Runs it where no file may grow beyond this many blocks of 512 bytes.
fn with_room_for(user: &User, blocks: usize, arguments: &str) -> Run {
    // The build needs room.
    user.run(arguments);
    fs::remove_dir_all(user.path("out")).unwrap();
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
    Run::of(user.program("sh").args(["-c", &script]).arg(binary()))
}

#[rstest]
#[case(ONE_CASE)]
#[case("--list")]
#[case("--print-findings")]
#[case("--subject reference --format json --exact connect::sends_connect_once")]
#[case("--subject reference --explore 0.1")]
fn a_full_standard_output_is_no_verdict(#[case] arguments: &str) {
    let run = Run::of(User::new().command(arguments).stdout(full())).ends(COULD_NOT_RUN);
    run.says("error: cannot write to the standard output: No space left").never_says("panicked");
}

#[rstest]
#[case("/dev/full", "No space left")]
#[case("nowhere/log", "No such file")]
fn a_log_file_that_cannot_be_written_is_named(#[case] file: &str, #[case] cause: &str) {
    let run = User::new().run(&format!("{ONE_CASE} --logfile {file}")).ends(COULD_NOT_RUN);
    run.says(&format!("error: cannot write to the log file {file}: {cause}"))
        .never_says("panicked");
}

#[rstest]
#[case(ONE_CASE)]
#[case("--no-such-argument")]
#[case("--library nowhere")]
fn the_status_tells_where_not_even_the_error_can_be_written(#[case] arguments: &str) {
    Run::of(User::new().command(arguments).stdout(full()).stderr(full())).ends(COULD_NOT_RUN);
}

#[rstest]
#[case(
    8,
    "--subject reference --exact connect::sends_connect_once --report out",
    "cannot write out/report.html"
)]
#[case(
    0,
    "--subject reference --define DEFECT_F02 --explore 1 --out out",
    "cannot save a scenario in out"
)]
fn a_file_that_does_not_fit_leaves_nothing(
    #[case] blocks: usize,
    #[case] arguments: &str,
    #[case] words: &str,
) {
    let user = User::new();
    with_room_for(&user, blocks, arguments).ends(COULD_NOT_RUN).says(words).says("File too large");
    assert_eq!(fs::read_dir(user.path("out")).unwrap().count(), 0);
}
