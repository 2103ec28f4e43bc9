"""Runs the suite on a scratch copy of a library, with a ledger and a cache of its own."""

import argparse
import importlib.util
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "pubsub-sys/cpp/reference"
GREEN, RED, COULD_NOT_RUN = 0, 101, 2

# Stands in for the compiler, so that these tools learn the suite's builds instead of guessing them.
WRAPPER = """#!/bin/sh
case "$*" in
  *{library}*) set -- "$@" {compile_flags}
    printf '%s\\0' "$@" > "$(mktemp {log}/XXXXXXXX)" ;;
  *" -shared "*) set -- "$@" {link_flags} ;;
esac
exec {compiler} "$@"
"""


class CannotRunError(Exception):
    """Ends the tool with its message and status 2."""


@dataclass(frozen=True)
class Unit:
    """One compile that read a file of the library."""

    flags: tuple[str, ...]
    source: Path
    output: Path
    own_files: frozenset[Path]


@dataclass(frozen=True)
class Scratch:
    folder: Path
    suite_arguments: list[str]

    @property
    def library(self) -> Path:
        """The copy that is never changed."""
        return self.folder / "library"

    def command(self, library: Path, *arguments: str | Path) -> list[str]:
        program, ledger = self.folder / "pubsub-conform", self.folder / "findings.toml"
        words = [program, "--library", library, "--findings", ledger, *self.suite_arguments]
        return [str(word) for word in [*words, *arguments]]

    def environment(self) -> dict[str, str]:
        places = {"CXX": "compiler", "PUBSUB_CONFORM_CACHE": "cache", "TMPDIR": "tmp"}
        return os.environ | {name: str(self.folder / place) for name, place in places.items()}

    def run(self, library: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = self.command(library, *arguments)
        return subprocess.run(command, env=self.environment(), capture_output=True, text=True)

    def bless(self) -> list[dict[str, Any]]:
        """Records the library as it is, so that its known defects are green. Gives the cases."""
        print("running the suite on a copy of the library", flush=True)
        done = self.run(self.library, "--bless", "--quiet", "--report", self.folder / "report")
        if done.returncode not in (GREEN, RED):
            raise CannotRunError(f"the suite cannot run on the unchanged copy:\n{done.stderr}")
        cases = reported_cases(self.folder / "report")
        if red := [case["name"] for case in cases if case["verdict"] == "red"]:
            print(f"red even on the unchanged copy: {', '.join(red)}")
        return cases

    def units(self) -> list[Unit]:
        """Every compile of the unchanged copy that has succeeded so far."""
        units = []
        for log in (self.folder / "log").iterdir():
            words = os.fsdecode(log.read_bytes()).split("\0")[:-1]
            # The suite also asks the compiler where it looks for headers.
            if "-MD" not in words:
                continue
            start, end = words.index("-MD"), words.index("-o") + 2
            source, output = Path(words[end - 3]), Path(words[end - 1])
            if output.exists():
                listed = output.with_suffix(".d").read_text().replace("\\\n", " ")
                read = (Path(word).resolve() for word in shlex.split(listed))
                own = frozenset(file for file in read if file.is_relative_to(self.library))
                units.append(Unit(tuple(words[:start] + words[end:]), source, output, own))
        return units


def reported_cases(folder: Path) -> list[dict[str, Any]]:
    return list(json.loads((folder / "report.json").read_text())["cases"])


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "c++")


def build_program() -> Path:
    command = ["cargo", "build", "--quiet", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    programs = [json.loads(line).get("executable") for line in built.stdout.splitlines()]
    if built.returncode != 0:
        raise CannotRunError("cargo cannot build the suite")
    return Path(next(filter(None, programs)))


@contextmanager
def scratch_copy(
    options: argparse.Namespace, compile_flags: str = "", link_flags: str = ""
) -> Iterator[Scratch]:
    """The flags follow the suite's own, and go only to compiles that can see the library."""
    if not any(options.library.glob("**/PubSubClient.h")):
        raise CannotRunError(f"no library in {options.library}: it has no PubSubClient.h")
    with tempfile.TemporaryDirectory(prefix="pubsub-conform-") as name:
        scratch = Scratch(Path(name).resolve(), options.suite_arguments)
        unwanted = shutil.ignore_patterns(".*", "target")
        shutil.copytree(
            options.library, scratch.library, ignore=unwanted, ignore_dangling_symlinks=True
        )
        for folder in ("log", "tmp"):
            (scratch.folder / folder).mkdir()
        # A long run outlasts the next `cargo build`.
        shutil.copy(build_program(), scratch.folder / "pubsub-conform")
        wrapper = scratch.folder / "compiler"
        wrapper.write_text(
            WRAPPER.format(
                library=shlex.quote(f"-I{scratch.library}"),
                log=shlex.quote(str(scratch.folder / "log")),
                compiler=shlex.join(compiler()),
                compile_flags=compile_flags,
                link_flags=link_flags,
            )
        )
        wrapper.chmod(0o755)
        yield scratch


def positive(typed: str) -> int:
    if int(typed) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(typed)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--library",
        type=lambda typed: Path(typed).expanduser().resolve(),
        default=REFERENCE,
        metavar="DIR",
        help="the library's folder [default: the reference client]",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="[default: under target/]")
    parser.add_argument(
        "suite_arguments", nargs="*", metavar="-- ARGS", help="for the suite, such as --define"
    )
    return parser


def output_folder(options: argparse.Namespace, tool: str) -> Path:
    library: Path = options.library
    name = (library.parent if library.name == "src" else library).name
    folder: Path = options.out or ROOT / "target" / tool / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def percentage(part: int, whole: int) -> str:
    """Rounded down, so that it never claims a threshold that was missed."""
    return f"{part} of {whole}" + (f" ({1000 * part // whole / 10}%)" if whole else "")


def run_tool(main: Callable[[], None], needs: str | None = None) -> NoReturn:
    # Either signal then unwinds, which removes the scratch folder.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if needs and importlib.util.find_spec(needs) is None:
            raise CannotRunError(
                f"{needs} is not installed for {sys.executable}. To install it:\n"
                "    python3 -m venv target/venv && . target/venv/bin/activate\n"
                "    pip install -r tools/requirements.txt"
            )
        main()
    except (CannotRunError, OSError, KeyboardInterrupt) as error:
        print(f"error: {str(error) or 'interrupted'}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
    sys.exit(GREEN)
