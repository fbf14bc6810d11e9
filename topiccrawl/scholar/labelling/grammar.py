"""A small random text grammar, in which the synthetic homepages are written.

`[name]` starts a rule. Its alternatives follow, on separate lines or parted by `|`, and `3* ` before a line
makes that line's alternatives three times as likely. Within an alternative:

    <a|b|>          one of these, here perhaps nothing
    {name}          the rule's text; {name*2-5} repeats it, and {#} counts the repeats
    {=name}         the same text throughout one expansion
    {name:other}    the rule `name`, in which {_} stands for the rule `other`; or a change of case
    {~a b c}        most of these rules, in any order
    {1-12}          a number in that range
    ~  _  ¦         nothing (at the start), a space, a bar
"""

import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_SMALL_WORDS = frozenset(["a", "an", "and", "for", "from", "in", "of", "on", "the", "to", "via", "with"])
_CASES: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "sentence": str.capitalize,
    "cap": lambda text: text[:1].upper() + text[1:],
    "title": lambda text: " ".join(
        word if place and word in _SMALL_WORDS else word[:1].upper() + word[1:]
        for place, word in enumerate(text.split(" "))
    ),
}
_TOKEN = re.compile(r"\{[^{}]*\}|[<|>]|[^{<|>]+")
_CALL = re.compile(r"([^:*]+)(?::([^*]+))?(?:\*(\d+)-(\d+))?")
_SHARE_KEPT = 0.65


class _Call(NamedTuple):
    name: str
    argument: str | None
    fewest: int
    most: int


_Choice = list[list["str | _Call | _Choice"]]


def _parse(tokens: Iterator[str]) -> _Choice:
    choice: _Choice = [[]]
    for token in tokens:
        if token == ">":
            break
        if token == "|":
            choice.append([])
        elif token == "<":
            choice[-1].append(_parse(tokens))
        elif call := token.startswith("{") and _CALL.fullmatch(token[1:-1]):
            choice[-1].append(_Call(call[1], call[2], int(call[3] or 1), int(call[4] or 1)))
        else:
            choice[-1].append(token)
    return choice


def _tidy(parts: list, outermost: bool) -> list:
    """An alternative without the spaces around it, and with its stand-in characters replaced."""
    if outermost and parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip().removeprefix("~")
    if outermost and parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    for place, part in enumerate(parts):
        if isinstance(part, str):
            parts[place] = part.replace("_", " ").replace("¦", "|")
        elif isinstance(part, list):
            parts[place] = [_tidy(inner, False) for inner in part]
    return [part for part in parts if part]


class Grammar:
    def __init__(self, source: str, seed: int = 0) -> None:
        self.rules: dict[str, _Choice] = {}
        self.bound: dict[str, str] = {}
        self.random = random.Random(seed)
        for line in source.splitlines():
            if header := re.fullmatch(r"\[(\w+)\]", line):
                rule = self.rules[header[1]] = []
            elif line and not line.startswith("#"):
                weight = re.match(r"(\d+)\* ", line)
                alternatives = _parse(iter(_TOKEN.findall(line[weight.end() if weight else 0 :])))
                rule += [_tidy(parts, True) for parts in alternatives] * int(weight[1] if weight else 1)

    def expand(self, name: str) -> str:
        """A new random text of the rule. `bound` then holds the texts of its `{=name}` rules."""
        self.bound = {}
        return self._call(name, "", 1)

    def _choose(self, choice: _Choice, argument: str, count: int) -> str:
        texts = []
        for part in self.random.choice(choice):
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, list):
                texts.append(self._choose(part, argument, count))
            else:
                passed = argument if part.argument in (None, "_") else str(part.argument)
                if part.fewest == part.most == 1:
                    texts.append(self._call(part.name, passed, count))
                else:
                    repeats = self.random.randint(part.fewest, part.most)
                    texts += [self._call(part.name, passed, number + 1) for number in range(repeats)]
        return "".join(texts)

    def _call(self, name: str, argument: str, count: int) -> str:
        if name in self.rules:
            return self._choose(self.rules[name], argument, count)
        if name == "_":
            return self._call(argument, "", count)
        if name == "#":
            return str(count)
        if name in _CASES:
            return _CASES[name](self._call(argument, "", count))
        if name.startswith("="):
            if name[1:] not in self.bound:
                self.bound[name[1:]] = self._call(name[1:], "", count)
            return self.bound[name[1:]]
        if name.startswith("~"):
            kept = [rule for rule in name[1:].split() if self.random.random() < _SHARE_KEPT]
            self.random.shuffle(kept)
            return "".join(self._call(rule, "", count) for rule in kept)
        lowest, highest = name.split("-")
        return str(self.random.randint(int(lowest), int(highest)))
