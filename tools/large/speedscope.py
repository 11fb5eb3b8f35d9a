"""speedscope's JSON, as py-spy writes it."""

from __future__ import annotations

from pathlib import Path

from large.dice import Dice
from large.files import Json, compact, scaled, totals, write_text
from large.languages import PYTHON
from large.program import NO_NODE, PLACES, Program, Sampler


def write_speedscope(path: Path, dice: Dice, scale: float) -> Json:
    rate, threads, rows = 100, 4, scaled(55_000, scale)
    program = Program(dice, PYTHON, 10_000)
    sampler = Sampler(program, trunk=18, depth=48, novelty=0.15)
    stacks = [sampler.draw() for _ in range(threads * rows)]
    frames: dict[int, int] = {}
    listed: list[str] = []  # for each node, its frame numbers, root first
    for parent, frame in zip(sampler.tree.parent, sampler.tree.value, strict=True):
        above = "" if parent == NO_NODE else listed[parent] + ","
        listed.append(f"{above}{frames.setdefault(frame, len(frames))}")

    def profile(thread: int) -> str:
        name = f'Thread 0x7F40957F{thread}000 "worker-{thread}"'
        head = {
            "type": "sampled",
            "name": name,
            "unit": "seconds",
            "startValue": 0.0,
            "endValue": rows / rate,
        }
        samples = "],[".join(listed[node] for node in stacks[thread * rows:(thread + 1) * rows])
        weights = ",".join([str(1 / rate)] * rows)
        return f'{compact(head)[:-1]},"samples":[[{samples}]],"weights":[{weights}]}}'

    shared = [
        program.function(f // PLACES)._asdict() | {"line": program.line(f), "col": None}
        for f in frames
    ]
    tail = {
        "shared": {"frames": shared},
        "activeProfileIndex": None,
        "exporter": "py-spy@0.4.0",
        "name": "py-spy profile",
    }
    pieces = [
        '{"$schema":"https://www.speedscope.app/file-format-schema.json","profiles":[',
        ",".join(map(profile, range(threads))),
        "]," + compact(tail)[1:],
    ]
    size = write_text(path, pieces)
    return totals(len(stacks), len(stacks), len(stacks) / rate, "seconds", size) | {
        "threads": threads
    }
