"""perf script and folded stacks."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from large.dice import Dice
from large.files import Json, scaled, totals, write_text
from large.languages import CPP, JAVA, LAYERS, LIBRARY
from large.program import PLACES, Program, Sampler


def perf_line(program: Program, frame: int) -> str:
    index, place = divmod(frame, PLACES)
    name, file = program.function(index)
    offset = 0x1B + place * 0x47
    base = (0x55D0C4A00000, 0x7F40957F0000, 0xFFFFFFFF81000000)[index % LAYERS]
    symbol = f"{name}+{offset:#x}"
    if index % LAYERS == LIBRARY and index % 50 == 49:  # a stripped symbol
        symbol = "[unknown]"
    return f"\t{base + index * 0x500 + offset:16x} {symbol} ({file})\n"


def write_perf(path: Path, dice: Dice, scale: float) -> Json:
    period, count = 1_001_001, scaled(82_000, scale)
    program = Program(dice, CPP, 9_000)
    sampler = Sampler(program, trunk=5, depth=30, novelty=0.72, reach=20)
    stacks = [sampler.draw() for _ in range(count)]
    lines = {frame: perf_line(program, frame) for frame in sorted(set(sampler.tree.value))}
    threads = ["shopd", "io worker", *(f"handler-{n}" for n in range(6))]

    def event(index: int, stack: int) -> str:
        thread = stack % len(threads)
        seconds, micros = divmod(86_400_000_000 + index * 250, 1_000_000)
        who = f"{threads[thread]} {4100 + thread:5}"
        head = f"{who} {seconds:5}.{micros:06}: {period:10} cpu-clock: \n"
        return head + "".join(map(lines.__getitem__, sampler.tree.leaf_first(stack))) + "\n"

    size = write_text(path, map(event, range(count), stacks))
    return totals(count, count, count * period, "nanoseconds", size)


def write_folded(path: Path, dice: Dice, scale: float) -> Json:
    count = scaled(175_000, scale)
    program = Program(dice, JAVA, 20_000)
    sampler = Sampler(program, trunk=14, depth=42, novelty=0.36)
    stacks = [sampler.draw() for _ in range(count)]
    tree, moved = sampler.tree.without_lines()
    names = {index: program.function(index).name for index in sorted(set(tree.value))}
    counts = Counter(moved[stack] for stack in stacks)

    def line(node: int) -> str:
        return (
            ";".join(map(names.__getitem__, reversed(tree.leaf_first(node)))) + f" {counts[node]}\n"
        )

    # Unsorted, as async-profiler leaves them.
    size = write_text(path, map(line, sorted(counts, key=lambda _: dice.unit())))
    return totals(len(counts), count, count, "samples", size)
