"""The table of what can be generated."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from large.cpuprofile import write_cpuprofile
from large.dice import Dice
from large.files import Json
from large.pprof import write_fleet, write_pprof
from large.shapes import write_deep, write_distinct, write_markers, write_wide
from large.speedscope import write_speedscope
from large.text import write_folded, write_perf
from large.vernier import write_vernier


class Kind(NamedTuple):
    file: str
    write: Callable[[Path, Dice, float], Json]
    seed: int


KINDS = {
    "perf": Kind("large.perf.txt", write_perf, 1),
    "folded": Kind("large.folded", write_folded, 2),
    "vernier": Kind("large.vernier.json", write_vernier, 3),
    "pprof": Kind("large.pb.gz", write_pprof, 4),
    "speedscope": Kind("large.speedscope.json", write_speedscope, 5),
    "cpuprofile": Kind("large.cpuprofile", write_cpuprofile, 6),
    "fleet": Kind("fleet", write_fleet, 7),
    "deep": Kind("deep.folded", write_deep, 8),
    "wide": Kind("wide.folded", write_wide, 9),
    "distinct": Kind("distinct.folded", write_distinct, 10),
    "markers": Kind("markers.vernier.json", write_markers, 11),
}
