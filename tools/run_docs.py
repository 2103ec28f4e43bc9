"""Runs the commands and examples of the README and docs/, in a clone of the last commit."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, STDOUT

from scratch import RED, REFERENCE, ROOT, CannotRunError, run_tool

BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# Between the pages, the clone goes back to how a new user has it.
SET_UP = """
git checkout --quiet .
git clean --quiet --force -d
mkdir -p path/to
for library in library old-library; do
  cp -R "$REFERENCE" path/to/$library
  echo name=Mine > path/to/$library/library.properties
done
cargo test --quiet -- --quiet --library path/to/library --bless
"""


def commands(shell: str, clone: Path) -> Iterator[str]:
    for line in shell.splitlines():
        command, _, remark = line.partition(" # ")
        command = command.replace("--git URL", f"--git file://{clone}").strip()
        # CI runs the tests itself, and has installed the packages.
        if command == "make check" or command.startswith("sudo apt-get install "):
            continue
        is_red = remark.startswith("red")
        yield f"{command} && exit 1 || [ $? = {RED} ]" if is_red else command


def script(page: Path, clone: Path) -> Iterator[str]:
    for number, (language, text) in enumerate(BLOCK.findall(page.read_text())):
        example = clone.with_name(f"{page.stem}-{number}.{language}")
        example.write_text(text)
        match language:
            case "sh":
                yield from commands(text, clone)
            case "yaml":
                yield from commands("\n".join(re.findall(r"run: (.*)", text)), clone)
            case "toml":
                yield f"pubsub-conform --findings {example} --subject reference --list >/dev/null"
            case "scenario":
                yield f"pubsub-conform --subject reference --replay {example}"
            case "rust" if not any(
                text in file.read_text() for file in clone.glob("suites/**/*.rs")
            ):
                raise CannotRunError(
                    f"{page.name} shows Rust that the suite does not hold:\n{text}"
                )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        clone, home = Path(name, "clone"), Path(name, "home")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        environment = os.environ | {
            "CARGO_INSTALL_ROOT": str(home),
            "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PUBSUB_CONFORM_CACHE": str(home / "cache"),
            "PWD": str(clone),
            "REFERENCE": str(REFERENCE),
        }
        # The README comes first, since it installs the binary.
        for page in [clone / "README.md", *sorted(clone.glob("docs/*.md"))]:
            shell = ["bash", "-euxo", "pipefail", "-c", "\n".join([SET_UP, *script(page, clone)])]
            done = subprocess.run(shell, cwd=clone, env=environment, stdout=PIPE, stderr=STDOUT)
            if done.returncode != 0:
                said = done.stdout.decode(errors="replace")
                raise CannotRunError(f"a command of {page.name} went wrong:\n{said}")
            print(f"{page.name}: ok", flush=True)


if __name__ == "__main__":
    run_tool(main)
