"""Measures how many of a seeded sample of a library's mutants turn the suite red."""

import argparse
import json
import os
import textwrap
from collections import Counter, deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mutation import Mutant, shuffled_mutants
from scratch import (
    CannotRunError,
    argument_parser,
    output_folder,
    percentage,
    positive,
    run_tool,
    scratch_copy,
)
from trial import Fate, Result, Trials

SURVIVED = [Fate.DIFFERS, Fate.NO_DIFFERENCE, Fate.SAME_CODE]
# A survivor takes as long as this many others, which go on meanwhile.
LOOK_AHEAD = 64

Results = dict[Mutant, Result]


def judge_in_order(
    trials: Trials, mutants: list[Mutant], wanted: int, jobs: int
) -> Generator[tuple[Mutant, Result], None, None]:
    """The first `wanted` that compile, however the threads are scheduled."""
    waiting = deque(mutants)
    started: deque[tuple[Mutant, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        while wanted and (waiting or started):
            while waiting and len(started) < min(LOOK_AHEAD * jobs, max(wanted, jobs)):
                mutant = waiting.popleft()
                started.append((mutant, pool.submit(trials.judge, mutant)))
            mutant, future = started.popleft()
            if future.result().fate != Fate.NOT_BUILT:
                wanted -= 1
                yield mutant, future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def load(file: Path) -> Results:
    try:
        return {
            Mutant(**row["mutant"]): Result(Fate(row["fate"]), row["detail"], row["failed"])
            for row in json.loads(file.read_text())
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CannotRunError(f"no earlier run can be read from {file}: {error}") from error


def save(results: Results, folder: Path) -> None:
    rows = [{"mutant": asdict(mutant), **asdict(result)} for mutant, result in results.items()]
    draft = folder / "mutants.json.new"
    draft.write_text(json.dumps(rows, indent=1) + "\n")
    draft.replace(folder / "mutants.json")
    text = summary(results)
    for fate in SURVIVED:
        own = sorted(mutant for mutant, result in results.items() if result.fate == fate)
        text += f"\n==== {fate} ====\n" if own else ""
        for mutant in own:
            text += f"\n{mutant.file}:{mutant.line}\n"
            for sign, code in (("- ", mutant.before), ("+ ", mutant.after)):
                text += textwrap.indent(textwrap.dedent(code), sign) or f"{sign}\n"
            text += textwrap.indent(results[mutant].detail, "    ")
    (folder / "survivors.txt").write_text(text, errors="backslashreplace")


def summary(results: Results) -> str:
    counts = Counter(result.fate for result in results.values())
    text = f"caught, of the mutants that compile: {percentage(counts[Fate.CAUGHT], len(results))}\n"
    return text + "".join(f"{counts[fate]:>5} {fate}\n" for fate in SURVIVED)


def list_idle_cases(cases: list[dict[str, Any]], results: Results, file: Path) -> None:
    baseline = [case for case in cases if case["suite"] == "baseline" and case["verdict"] == "ok"]
    failed = {name for result in results.values() for name in result.failed}
    idle = [case["name"] for case in baseline if case["name"] not in failed]
    file.write_text("".join(f"{name}\n" for name in idle))
    print(f"baseline cases that no mutant made fail: {len(idle)} of {len(baseline)}, in {file}")


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("--mutants", type=positive, default=500, help="how many that compile")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=positive, default=os.cpu_count() or 1)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--survivors", action="store_true", help="try only the last run's survivors again"
    )
    mode.add_argument(
        "--idle-cases",
        action="store_true",
        help="run every case on every mutant, and list the baseline cases that none made fail",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    with scratch_copy(options) as scratch:
        folder = output_folder(options, "mutants")
        results = load(folder / "mutants.json") if options.survivors else {}
        cases = scratch.bless()
        trials = Trials(scratch, cases, stop_early=not options.idle_cases)
        if options.survivors:
            mutants = [mutant for mutant, result in results.items() if result.fate in SURVIVED]
            wanted = len(mutants)
        else:
            files = {file for unit in trials.units for file in unit.own_files}
            mutants = shuffled_mutants(scratch.library, files, options.seed)
            wanted = options.mutants
            print(f"sampling {len(mutants)} mutants with seed {options.seed}")
            (folder / "idle-cases.txt").unlink(missing_ok=True)
        judged = judge_in_order(trials, mutants, wanted, options.jobs)
        with closing(judged):
            for number, (mutant, result) in enumerate(judged, 1):
                print(f"{number}/{wanted} {mutant.file}:{mutant.line} {result.fate}", flush=True)
                results[mutant] = result
                # An interrupted run keeps what it has found.
                save(results, folder)
    if not results:
        raise CannotRunError("no mutant compiles")
    print(f"\n{summary(results)}The survivors are in {folder / 'survivors.txt'}")
    if options.idle_cases:
        list_idle_cases(cases, results, folder / "idle-cases.txt")


if __name__ == "__main__":
    run_tool(main, needs="universalmutator")
