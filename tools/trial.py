"""Finds out what the suite makes of one mutant."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from mutation import Mutant, applied
from scratch import GREEN, RED, CannotRunError, Scratch, Unit, compiler, reported_cases

# Selecting a case that needs one of these costs a further build.
COSTLY_NEEDS = {"transfer-limit", "wide-transfer-limit", "std-function"}
BUILD_ERROR = re.compile("cannot compile |cannot link the library|another API")


class Fate(StrEnum):
    CAUGHT = "caught"
    DIFFERS = "survived, and --diff sees a difference"
    NO_DIFFERENCE = "survived, and --diff sees no difference"
    SAME_CODE = "survived, with the same object code at -O2"
    NOT_BUILT = "does not compile"


@dataclass
class Result:
    fate: Fate
    # The case that caught it, or what --diff printed.
    detail: str = ""
    # With no early stop: the cases that reached what they test, and failed.
    failed: list[str] = field(default_factory=list)


class Trials:
    """Any number of threads may use it: each has a copy of the library to itself."""

    def __init__(self, scratch: Scratch, cases: list[dict[str, Any]], stop_early: bool) -> None:
        self.scratch, self.stop_early = scratch, stop_early
        self.units = scratch.units()
        self.names = {case["name"] for case in cases}
        # A case that is red already would catch every mutant.
        self.usable = {case["name"] for case in cases if case["verdict"] != "red"}
        if not self.usable:
            raise CannotRunError("every case is red on the unchanged copy")
        costly = {case["name"] for case in cases if COSTLY_NEEDS.intersection(case["needs"])}
        self.cheap = self.usable - costly
        self.catchers: set[str] = set()
        self.local = threading.local()

    def judge(self, mutant: Mutant) -> Result:
        if not hasattr(self.local, "copy"):
            self.local.copy = Path(tempfile.mkdtemp(dir=self.scratch.folder)) / "copy"
            self.local.original_code = {}
            shutil.copytree(self.scratch.library, self.local.copy)
        with applied(mutant, self.local.copy):
            result = self.run_in_stages() if self.stop_early else self.run_whole()
        return result or self.examine_survivor(mutant)

    def run_in_stages(self) -> Result | None:
        """A few cases catch most mutants, so those that have caught one go first."""
        likely = self.catchers & self.cheap
        for stage in (likely, self.cheap - likely, self.usable - self.cheap):
            if stage and (result := self.run_until_red(stage)):
                return result
        return None

    def only(self, cases: set[str]) -> list[str]:
        return ["--test-threads=1", "--exact", *(f"--skip={name}" for name in self.names - cases)]

    def run_until_red(self, stage: set[str]) -> Result | None:
        with subprocess.Popen(
            self.scratch.command(self.local.copy, "--format=json", *self.only(stage)),
            env=self.scratch.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        ) as run:
            said = ""
            for line in run.stdout or ():
                event = json.loads(line) if line.startswith("{") else {}
                said += "" if event else line
                if event.get("event") == "failed":
                    # Its compilers too. Its workers end by themselves.
                    with suppress(ProcessLookupError):
                        os.killpg(run.pid, signal.SIGKILL)
                    if BUILD_ERROR.search(event["stdout"]):
                        return Result(Fate.NOT_BUILT)
                    self.catchers = self.catchers | {event["name"]}
                    return Result(Fate.CAUGHT, event["name"])
        return None if run.returncode == GREEN else not_built(said)

    def run_whole(self) -> Result | None:
        report = self.local.copy.with_name("report")
        done = self.scratch.run(self.local.copy, "--report", report, *self.only(self.usable))
        if done.returncode != RED:
            return None if done.returncode == GREEN else not_built(done.stderr)
        red = [case for case in reported_cases(report) if case["verdict"] == "red"]
        if all(BUILD_ERROR.search(json.dumps(case["failure"])) for case in red):
            return Result(Fate.NOT_BUILT)
        failed = [case["name"] for case in red if set(case["failure_kinds"]) - {"setup", "harness"}]
        return Result(Fate.CAUGHT, red[0]["name"], failed)

    def examine_survivor(self, mutant: Mutant) -> Result:
        copy, original_code = self.local.copy, self.local.original_code
        units = [
            unit for unit in self.units if self.scratch.library / mutant.file in unit.own_files
        ]
        for unit in units:
            if unit not in original_code:
                original_code[unit] = self.optimised(unit)
        with applied(mutant, copy):
            if all(
                (code := self.optimised(unit)) and code == original_code[unit] for unit in units
            ):
                return Result(Fate.SAME_CODE)
            done = self.scratch.run(copy, "--diff", self.scratch.library, *self.only(self.usable))
        if done.returncode not in (GREEN, RED):
            raise CannotRunError(f"--diff could not run:\n{done.stderr}")
        if done.returncode == GREEN:
            return Result(Fate.NO_DIFFERENCE)
        # The heading, and the commands, name only scratch files.
        groups = done.stdout.partition("\n\n")[2]
        return Result(Fate.DIFFERS, re.sub(r"(?m)^in full:.*\n", "", groups))

    def optimised(self, unit: Unit) -> bytes | None:
        """Its object code, from this thread's copy as it now is."""
        output: Path = self.local.copy.with_name("optimised.o")
        words = [*unit.flags, "-O2", "-g0", "-fno-sanitize=all", "-c", str(unit.source)]
        words = [word.replace(str(self.scratch.library), str(self.local.copy)) for word in words]
        done = subprocess.run([*compiler(), *words, "-o", output], capture_output=True)
        return output.read_bytes() if done.returncode == 0 else None


def not_built(said: str) -> Result:
    """Any other reason for a run not to happen says nothing of the mutant, and ends the tool."""
    if not BUILD_ERROR.search(said):
        raise CannotRunError(f"the suite could not run:\n{said}")
    return Result(Fate.NOT_BUILT)
