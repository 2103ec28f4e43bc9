"""Times the suite on a scratch copy of a library, as ratios to one bare compile of it."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scratch import (
    GREEN,
    RED,
    ROOT,
    CannotRunError,
    Scratch,
    Unit,
    argument_parser,
    compiler,
    positive,
    run_tool,
    scratch_copy,
)

Words = Sequence[str | Path]

BOARDS = ["esp8266", "esp32", "avr"]
ONE_CASE = "publish::sends_topic_and_payload"
SCENARIO = """\
connect "n1"
subscribe "lamp/set" qos=1
rx 32 0e 00 08 "lamp/set" 00 07 "on" chunk=3 gap=5ms
run 1s
expect delivered "lamp/set" "on"
publish "lamp/state" "on"
run 20s
disconnect
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def ratio_line(what: str, seconds: float, base: float, base_name: str, most: float | None) -> str:
    ratio = seconds / base
    target = f"  target {most}{'' if ratio <= most else ', MISSED'}" if most else ""
    return f"{what:<52}{seconds:>8.3f} s{ratio:>8.2f} x {base_name}{target}"


class Bench:
    def __init__(self, scratch: Scratch, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        # The compiler's stand-in is only for learning the flags, and would be timed too.
        self.environment = scratch.environment() | {"CXX": os.environ.get("CXX") or "c++"}
        self.floor = 0.0

    def once(self, command: Words, folder: Path = ROOT, **settings: str) -> Cost:
        with (self.scratch.folder / "output").open("w+") as output:
            began = time.perf_counter()
            environment = self.environment | settings
            run = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(run.pid, 0)
            seconds = time.perf_counter() - began
            run.returncode = os.waitstatus_to_exitcode(status)
            if run.returncode not in (GREEN, RED):
                output.seek(0)
                raise CannotRunError(f"{command[0]} failed:\n{output.read()}")
        return Cost(seconds, usage.ru_maxrss / 1024)

    def median(self, command: Words, before: Callable[[], object] = tuple) -> Cost:
        """Of the runs after a first that warms the caches."""
        costs = []
        for _ in range(self.runs + 1):
            before()
            costs.append(self.once(command))
        seconds = statistics.median(cost.seconds for cost in costs[1:])
        return Cost(seconds, max(cost.peak_megabytes for cost in costs[1:]))

    def show(self, what: str, seconds: float, most: float | None = None) -> None:
        print(ratio_line(what, seconds, self.floor, "floor", most), flush=True)

    def time(
        self,
        what: str,
        command: Words,
        most: float | None = None,
        before: Callable[[], object] = tuple,
    ) -> Cost:
        cost = self.median(command, before)
        self.show(what, cost.seconds, most)
        return cost


def own_units(scratch: Scratch) -> list[Unit]:
    """The library's sources, in the build that has the fewest defines."""
    units = [unit for unit in scratch.units() if unit.source.is_relative_to(scratch.library)]
    if not units:
        raise CannotRunError("the library has no source file, so there is no floor")
    fewest = min(len(unit.flags) for unit in units)
    return sorted((unit for unit in units if len(unit.flags) == fewest), key=lambda u: u.source)


def edit(file: Path) -> None:
    """A comment would leave the object as it was, and spare the link."""
    file.chmod(0o644)
    with file.open("a") as source:
        source.write(f"\nint edited_{time.time_ns()} = 1;\n")


def time_verdicts(bench: Bench, source: Path) -> None:
    scratch = bench.scratch
    binary = scratch.command(scratch.library)
    cargo = ["cargo", "test", "--", *binary[1:]]
    make = ["make", "test", "LIBRARY=", f"ARGS={shlex.join(binary[1:])}"]
    bench.time("an edit to the verdict, through cargo test", cargo, 3, partial(edit, source))
    bench.time("  through make test", make, before=partial(edit, source))
    bench.time("  through the binary", binary, before=partial(edit, source))
    bench.time("nothing changed, through cargo test", cargo, 2.5)
    bench.time("  through make test", make)
    whole = bench.time("  through the binary", binary)
    bench.time("one case by name, through the binary", [*binary, "--exact", ONE_CASE], 0.2)
    print(f"{'peak memory of any one process':<52}{whole.peak_megabytes:>8.0f} MB  target 300")


def time_tools(bench: Bench) -> None:
    folder, binary = bench.scratch.folder, bench.scratch.command(bench.scratch.library)
    bench.time("--bless", [*binary, "--bless"])
    bench.time("--report", [*binary, "--report", folder / "report"])
    bench.time("--diff, against itself", [*binary, "--diff", bench.scratch.library])
    for times in (1, 10, 1000):
        (folder / "timed.scenario").write_text(SCENARIO * times)
        steps = SCENARIO.count("\n") * times
        bench.time(f"--replay, {steps} steps", [*binary, "--replay", folder / "timed.scenario"])

    ledger = folder / "findings.toml"
    own, usual = ledger.read_text(), (ROOT / "findings.toml").read_text()
    tables = usual[usual.index("[subjects.") :].replace('name = "', 'name = "not ')
    copies = (tables.replace("[subjects.", f"[subjects.copy{index}-") for index in range(10))
    ledger.write_text("\n".join([own, *copies]))
    size = ledger.stat().st_size // 1000
    bench.time(f"one case, with a ledger of {size} kB", [*binary, "--exact", ONE_CASE])
    bench.time("--bless, with that ledger", [*binary, "--bless"])
    ledger.write_text(own)


def time_boards(bench: Bench, source: Path) -> None:
    """Each as a ratio to the host's run of the same kind."""
    binary = bench.scratch.command(bench.scratch.library)
    kinds: dict[str, Callable[[], object]] = {"unchanged": tuple, "edited": partial(edit, source)}
    host = {kind: bench.median(binary, before).seconds for kind, before in kinds.items()}
    for board in BOARDS:
        command = [*binary, "--board", board]
        try:
            bench.once([*command, "--bless"])
        except CannotRunError as error:
            print(f"--board {board} is left out: {str(error).splitlines()[-1]}")
            continue
        for kind, before in kinds.items():
            seconds = bench.median(command, before).seconds
            print(ratio_line(f"--board {board}, {kind}", seconds, host[kind], "host", 4))


def time_nextest(bench: Bench) -> None:
    scratch = bench.scratch
    cost = bench.once(
        ["cargo", "nextest", "run"],
        PUBSUBCLIENT_DIR=str(scratch.library),
        PUBSUB_CONFORM_FINDINGS=str(scratch.folder / "findings.toml"),
    )
    bench.show("cargo nextest run", cost.seconds)


def time_fresh_clone(bench: Bench) -> None:
    clone = bench.scratch.folder / "clone"
    bench.once(["git", "clone", ROOT, clone])
    arguments = bench.scratch.command(bench.scratch.library)[1:]
    command = ["cargo", "test", "--offline", "--", *arguments]
    settings = {"CARGO_TARGET_DIR": "target", "PUBSUB_CONFORM_CACHE": str(clone / "cache")}
    seconds = bench.once(command, clone, **settings).seconds
    print(f"{'a fresh clone to its first verdict':<52}{seconds:>8.1f} s   target 90")


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=positive, default=5, help="of which the median is shown")
    parser.add_argument("--quick", action="store_true", help="only the floor and the verdicts")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    with scratch_copy(options) as scratch:
        scratch.bless()
        bench, units = Bench(scratch, options.runs), own_units(scratch)
        for unit in units:
            bare = [*compiler(), *unit.flags, "-c", str(unit.source), "-o", os.devnull]
            bench.floor += bench.median(bare).seconds
        bench.show(f"the floor: a sanitized compile of {len(units)} file(s)", bench.floor)
        source = max((unit.source for unit in units), key=os.path.getsize)
        time_verdicts(bench, source)
        if not options.quick:
            time_tools(bench)
            time_boards(bench, source)
            if shutil.which("cargo-nextest"):
                time_nextest(bench)
            time_fresh_clone(bench)


if __name__ == "__main__":
    run_tool(main)
