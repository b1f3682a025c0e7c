"""What the exports to programming languages share: identifiers, and statements of modest depth."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count

from lexfit.formula.text import Piece, leaf
from lexfit.formula.tree import VARIABLE, Node, columns_of, fold

_DEEPEST = 50  # C promises 63 levels of brackets, and Python's parser stops at 200.
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


class Scope:
    """The identifiers of one program. `allows` says which its language leaves free."""

    def __init__(self, tree: Node, names: Sequence[str], allows: Callable[[str], bool]) -> None:
        self._allows = allows
        used = {column: names[column] for column in columns_of(tree)}
        # Names that need no cleaning come first, so that `flow rate` cannot take `flow_rate`.
        kept = {name: column for column, name in used.items() if allows(name)}
        self._taken = set(kept)
        self.inputs = {
            column: name if kept.get(name) == column else self.fresh(name)
            for column, name in used.items()
        }

    def fresh(self, name: str) -> str:
        """An identifier that resembles the name and is not yet in use."""
        stem = name if self._allows(name) else ascii_words(name)
        stem = stem if stem[:1].isidentifier() else f"x{stem}"
        free = stem if self._allows(stem) else f"{stem}_"
        copies = count(2)
        while free in self._taken or not self._allows(free):
            free = f"{stem}_{next(copies)}"
            free = free if self._allows(free) else f"{free}_"
        self._taken.add(free)
        return free

    def assignments(
        self, tree: Node, result: str, write: Callable[[Node, list[Piece]], Piece]
    ) -> list[tuple[str, str]]:
        """Pairs of identifier and expression, which end with the result. Most trees need one.

        `write` spells numbers and operators.
        """
        steps: list[tuple[str, str]] = []

        def visit(node: Node, args: list[tuple[Piece, int]]) -> tuple[Piece, int]:
            if node.op == VARIABLE:
                return leaf(self.inputs[node.column]), 0
            piece = write(node, [piece for piece, _ in args])
            depth = 1 + max((depth for _, depth in args), default=0)
            if depth < _DEEPEST:
                return piece, depth
            steps.append((self.fresh(f"part{len(steps) + 1}"), piece[0]))
            return leaf(steps[-1][0]), 0

        (expression, _), _ = fold(tree, visit)
        return [*steps, (result, expression)]


def ascii_words(name: str) -> str:
    """A name's letters and digits, joined by underscores: `Δt (µs)` is `Deltat_mus`."""
    decomposed = unicodedata.normalize("NFKD", name)
    spelled = "".join(_spelled(c) for c in decomposed if not unicodedata.combining(c))
    return "_".join(re.findall("[A-Za-z0-9]+", spelled))


def _spelled(character: str) -> str:
    if not (greek := _GREEK.fullmatch(unicodedata.name(character, ""))):
        return character
    word = greek[2].lower().replace("lamda", "lambda")
    return word if greek[1] == "SMALL" else word.title()
