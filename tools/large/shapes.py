"""Awkward shapes, on which an algorithm that is worse than linear shows itself."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from pathlib import Path

from large.dice import Dice
from large.files import Json, scaled, totals, write_text
from large.languages import NOUNS, RUBY, VERBS
from large.program import Program
from large.vernier import RubyThread, write_threads


def write_stacks(path: Path, dice: Dice, stacks: Iterable[Iterable[str]]) -> Json:
    lines = [(";".join(frames), 1 + dice.zipf(50)) for frames in stacks]
    samples = sum(count for _, count in lines)
    size = write_text(path, (f"{stack} {count}\n" for stack, count in lines))
    return totals(len(lines), samples, samples, "samples", size)


def write_deep(path: Path, dice: Dice, scale: float) -> Json:
    """Half of the stacks recurse among a few functions, and in the others no function comes twice."""
    depth = scaled(100_000, scale)
    recursive = [f"parse_{dice.pick(NOUNS)}" for _ in range(depth)]
    chain = [f"step_{level}" for level in range(depth)]
    trunks = [recursive, chain] * 10
    return write_stacks(path, dice, (["main", *trunk[:depth - dice.below(depth // 2)], "leaf"] for trunk in trunks))


def write_wide(path: Path, dice: Dice, scale: float) -> Json:
    """One function calls very many, and they all call one."""
    return write_stacks(path, dice, (["main", "route", f"page_{n}", "render"] for n in range(scaled(300_000, scale))))


def write_distinct(path: Path, dice: Dice, scale: float) -> Json:
    names = (f"{dice.pick(VERBS)}_{dice.pick(NOUNS)}_{n}" for n in itertools.count())
    return write_stacks(path, dice, (itertools.islice(names, 10) for _ in range(scaled(50_000, scale))))


def write_markers(path: Path, dice: Dice, scale: float) -> Json:
    """Vernier's markers at their usual rate, over few stacks."""
    thread = RubyThread(Program(dice, RUBY, 600), scaled(880_000, scale), novelty=0.002)
    return write_threads(path, [thread], [])
