"""V8's .cpuprofile."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from large.dice import Dice
from large.files import Json, compact, scaled, totals, write_text
from large.languages import JS
from large.program import NO_NODE, Program, Sampler


def write_cpuprofile(path: Path, dice: Dice, scale: float) -> Json:
    count = scaled(280_000, scale)
    program = Program(dice, JS, 12_000)
    sampler = Sampler(program, trunk=6, depth=32, novelty=0.14)
    stacks = [sampler.draw() for _ in range(count)]
    tree, moved = sampler.tree.without_lines()
    scripts = {"": 0}

    def call_frame(name: str, url: str = "", line: int = -1) -> Json:
        script = str(scripts.setdefault(url, len(scripts)))
        line, column = (line, 2 + line % 30) if url else (-1, -1)
        return {
            "functionName": name,
            "scriptId": script,
            "url": url,
            "lineNumber": line,
            "columnNumber": column,
        }

    pseudo = ["(root)", "(program)", "(idle)", "(garbage collector)"]
    idle, first = pseudo.index("(idle)") + 1, len(pseudo) + 1
    samples = [
        moved[stack] + first if dice.unit() < 0.85 else 2 + dice.below(3) for stack in stacks
    ]
    deltas = [1_020 + dice.below(90) for _ in samples]
    hits = Counter(samples)
    frames = [call_frame(name) for name in pseudo]
    frames += [
        call_frame(*program.function(index), program.first_line(index)) for index in tree.value
    ]
    nodes: list[Json] = [
        {"id": n, "callFrame": frame, "hitCount": hits[n]} for n, frame in enumerate(frames, 1)
    ]
    nodes[0]["children"] = list(range(2, first))
    for child, parent in enumerate(tree.parent, first):
        nodes[0 if parent == NO_NODE else parent + first - 1].setdefault("children", []).append(
            child
        )
    for node in nodes:
        if node["hitCount"] and node["callFrame"]["url"]:
            node["positionTicks"] = [
                {"line": node["callFrame"]["lineNumber"] + 2, "ticks": node["hitCount"]}
            ]

    start, weight = 86_400_000_000, sum(deltas)
    document = {
        "nodes": nodes,
        "startTime": start,
        "endTime": start + weight,
        "samples": samples,
        "timeDeltas": deltas,
    }
    size = write_text(path, [compact(document)])
    return totals(count, count, weight, "microseconds", size) | {"idle_samples": hits[idle]}
