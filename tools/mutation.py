"""Makes one-line mutants of a library's files with universalmutator."""

import io
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from scratch import CannotRunError

RULES = ["universal.rules", "c_like.rules", "cpp.rules"]
TOKEN = re.compile(r"\w+|[(),]|[^\w\s(),]+")
LITERAL_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')|//[^\n]*|/\*.*?\*/""", re.DOTALL
)


@dataclass(frozen=True, order=True)
class Mutant:
    file: str
    line: int
    before: str
    after: str

    def changes_a_token(self) -> bool:
        """Swapping two equal arguments moves only spaces."""
        return TOKEN.findall(self.before) != TOKEN.findall(self.after)


def code_lines(file: Path) -> list[str]:
    """Without comments, some of which universalmutator would mutate, but with the same numbers."""
    text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
    code = LITERAL_OR_COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    return [line.rstrip() + "\n" for line in code.split("\n")]


def shuffled_mutants(library: Path, files: set[Path], seed: int) -> list[Mutant]:
    # Imported late, so that its absence gets a proper message.
    from universalmutator.mutator import mutants_regexp

    mutants = set()
    for file in files:
        lines, name = code_lines(file), str(file.relative_to(library))
        with redirect_stdout(io.StringIO()):
            made = mutants_regexp(lines, ruleFiles=RULES, ignorePatterns=[])
        mutants |= {Mutant(name, number, lines[number - 1], after) for number, after, *_ in made}
    order = sorted(mutant for mutant in mutants if mutant.changes_a_token())
    random.Random(seed).shuffle(order)
    return order


@contextmanager
def applied(mutant: Mutant, library: Path) -> Iterator[None]:
    file = library / mutant.file
    original, lines = file.read_bytes(), code_lines(file)
    if lines[mutant.line - 1 : mutant.line] != [mutant.before]:
        raise CannotRunError(f"{mutant.file}:{mutant.line} has changed since the sample was drawn")
    lines[mutant.line - 1] = mutant.after
    file.chmod(0o644)
    file.write_text("".join(lines), encoding="utf-8", errors="surrogateescape")
    try:
        yield
    finally:
        file.write_bytes(original)
