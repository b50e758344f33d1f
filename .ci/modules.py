#!/usr/bin/env python3
"""Fails if two modules with the same parent import each other, directly or through others."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Name = tuple[str, ...]
USE = re.compile(r"^\s*(pub(?:\([a-z]+\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"(?<![$\w:])(?:crate|super)(?:::\w+)+")


def flatten(tree: str) -> Iterator[Name]:
    """The paths of `a::{b, c::{d, e}}`."""
    prefixes: list[Name] = [()]
    for path, mark in re.findall(r"([^{},]*)([{},]|$)", re.sub(r"\s+as \w+|\s", "", tree)):
        name = prefixes[-1] + tuple(filter(None, path.split("::")))
        if mark == "{":
            prefixes.append(name)
        elif path:
            yield name
        if mark == "}":
            prefixes.pop()


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Name, str] = {}
        for file in source.rglob("*.rs"):
            name = file.relative_to(source).with_suffix("").parts
            if "tests" not in name:
                without_tests = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.read_text(encoding="utf-8"))[0]
                module = name[:-1] if name[-1] in ("mod", "lib", "main") else name
                self.code[module] = re.sub(r"//.*", "", without_tests)

    def uses(self, module: Name) -> list[Name]:
        return [path for _, tree in USE.findall(self.code[module]) for path in flatten(tree)]

    def home(self, module: Name, path: Name) -> Name | None:
        """The module that defines what a path leads to, behind any re-exports. None if it is in another crate."""
        if path[0] not in ("crate", "super", "self") and module + path[:1] not in self.code:
            return None
        for step in path:
            if step in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[step]
            elif module + (step,) in self.code:
                module += (step,)
            else:
                sources = [used for used in self.uses(module) if used[-1] == step]
                return self.home(module, sources[0]) if sources else module
        return module

    def cycle(self) -> list[Name]:
        imports: dict[Name, set[Name]] = {}
        for module, code in self.code.items():
            inline = [tuple(path.split("::")) for path in INLINE_PATH.findall(USE.sub("", code))]
            for home in filter(None, (self.home(module, path) for path in self.uses(module) + inline)):
                forks = [at for at, (own, other) in enumerate(zip(module, home), 1) if own != other]
                if forks:
                    imports.setdefault(module[: forks[0]], set()).add(home[: forks[0]])
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return list(reversed(error.args[1]))
        return []


def main() -> int:
    sources = sorted(Path(__file__).parent.parent.glob("llm-*/src"))
    cycles = {source.parent.name: cycle for source in sources if (cycle := Crate(source).cycle())}
    for crate, cycle in cycles.items():
        print(f"{crate}: {' imports '.join('::'.join(module) for module in cycle)}")
    return 1 if cycles else 0


if __name__ == "__main__":
    sys.exit(main())
