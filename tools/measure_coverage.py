"""Measures which of a library's lines and branches the suite reaches."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scratch import (
    CannotRunError,
    Scratch,
    Unit,
    argument_parser,
    output_folder,
    percentage,
    run_tool,
    scratch_copy,
)

# Exceptions, UBSan and ASan's scope checks add branches that are not the source's, and gcov does
# not mark them all. The rest of ASan adds none, and stays, so that an overflow still ends its case.
COMPILE_FLAGS = (
    "--coverage -fno-exceptions -fno-sanitize=undefined -fno-sanitize-address-use-after-scope"
)


@dataclass
class Line:
    reached: bool = False
    # Builds that compile a line to as many branches share them; another count is other code.
    branches: dict[tuple[int, int], bool] = field(default_factory=dict)

    def add(self, measured: dict[str, Any]) -> None:
        self.reached |= measured["count"] > 0
        counts = [branch["count"] for branch in measured["branches"]]
        for index, count in enumerate(counts):
            key = (len(counts), index)
            self.branches[key] = self.branches.get(key, False) or count > 0


def measure(scratch: Scratch, build: list[Unit]) -> list[dict[str, Any]]:
    """One build at a time, since gcovr would merge the branches of unlike code by number."""
    command = [sys.executable, "-m", "gcovr", "--json", "-", "--root", str(scratch.library)]
    command += ["--config", os.devnull, "--no-markers", "--merge-mode-functions=separate"]
    # Sweeps run a line billions of times in all.
    command += ["--gcov-suspicious-hits-threshold=0"]
    command += [str(unit.output.parent) for unit in build]
    done = subprocess.run(command, cwd=scratch.folder, capture_output=True, text=True)
    if done.returncode != 0:
        hint = 'For clang++, set GCOV="llvm-cov gcov".'
        raise CannotRunError(f"gcovr failed:\n{done.stderr}{hint}")
    return list(json.loads(done.stdout)["files"])


def merged(scratch: Scratch) -> dict[str, dict[int, Line]]:
    builds = defaultdict(list)
    for unit in scratch.units():
        builds[unit.flags].append(unit)
    files: dict[str, dict[int, Line]] = defaultdict(lambda: defaultdict(Line))
    for build in builds.values():
        for file in measure(scratch, build):
            for line in file["lines"]:
                files[file["file"]][line["line_number"]].add(line)
    return dict(sorted(files.items()))


def totals(name: str, lines: list[Line]) -> str:
    taken = [taken for line in lines for taken in line.branches.values()]
    reached = percentage(sum(line.reached for line in lines), len(lines))
    return f"{name:<28} lines {reached:<22} branches {percentage(sum(taken), len(taken))}\n"


def missed(library: Path, name: str, lines: dict[int, Line]) -> str:
    source = (library / name).read_text(errors="replace").split("\n")
    text = ""
    for number, line in sorted(lines.items()):
        taken = list(line.branches.values())
        if not (line.reached and all(taken)):
            what = f"{sum(taken)} of {len(taken)} branches" if line.reached else "not reached"
            text += f"{name}:{number}: {what}: {source[number - 1].strip()}\n"
    return text


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    os.environ["CXXFLAGS"] = os.environ.get("CXXFLAGS", "") + " -DPSC_COVERAGE"
    with scratch_copy(options, COMPILE_FLAGS, link_flags="--coverage") as scratch:
        result = output_folder(options, "coverage") / "coverage.txt"
        result.unlink(missing_ok=True)
        scratch.bless()
        files = merged(scratch)
        every_line = [line for lines in files.values() for line in lines.values()]
        if not any(line.reached for line in every_line):
            raise CannotRunError("the run left no counters for the library's files")
        table = "".join(totals(name, list(lines.values())) for name, lines in files.items())
        table += totals("total", every_line)
        details = "".join(missed(scratch.library, name, lines) for name, lines in files.items())
    result.write_text(f"{table}\n{details}")
    print(f"{table}What was missed is in {result}")


if __name__ == "__main__":
    run_tool(main, needs="gcovr")
