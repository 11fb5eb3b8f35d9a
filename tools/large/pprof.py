"""pprof: one large profile, or a fleet of small ones."""

from __future__ import annotations

import gzip
from collections import Counter
from pathlib import Path

from large.dice import Dice
from large.files import Json, scaled, totals
from large.languages import GO, NOUNS
from large.program import NO_NODE, PLACES, Program, Sampler, Tree


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def message(field: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return varint(field << 3 | 2) + varint(len(body)) + body


PERIOD_NS = 10_000_000


class Encoder:
    """Writes samples of one call tree as Go does: values unpacked, the string table last."""

    def __init__(self, program: Program, tree: Tree) -> None:
        self._program = program
        self._strings = {"": 0}
        self._functions: dict[int, int] = {}
        self._locations: dict[int, bytes] = {}
        self._tables: list[bytes] = []
        self._cpu = self._string(1, "cpu") + self._string(2, "nanoseconds")
        self._samples = self._string(1, "samples") + self._string(2, "count")
        self._packed: list[bytes] = []  # for each node, its location ids, leaf first
        for parent, frame in zip(tree.parent, tree.value, strict=True):
            self._packed.append(self._location(frame) + (b"" if parent == NO_NODE else self._packed[parent]))
        self._labels = [message(3, self._string(1, "route"), self._string(2, f"/api/{noun}s")) for noun in NOUNS]
        span = number(1, 1) + number(2, 0x400000) + number(3, 0x4000000)
        mapping = message(3, span, self._string(5, "/app/bin/shop"), number(7, 1))
        self._tail = mapping + b"".join(message(6, text.encode()) for text in self._strings)

    def _string(self, field: int, text: str) -> bytes:
        return number(field, self._strings.setdefault(text, len(self._strings)))

    def _line(self, frame: int) -> bytes:
        index = frame // PLACES
        if index not in self._functions:
            self._functions[index] = len(self._functions) + 1
            name, file = self._program.function(index)
            names = self._string(2, name) + self._string(3, name) + self._string(4, file)
            first_line = number(5, self._program.first_line(index))
            self._tables.append(message(5, number(1, self._functions[index]), names, first_line))
        return message(4, number(1, self._functions[index]), number(2, self._program.line(frame)))

    def _location(self, frame: int) -> bytes:
        if frame not in self._locations:
            self._locations[frame] = varint(len(self._locations) + 1)
            inlined = self._line(self._program.callee(frame) * PLACES) if frame % 9 == 4 else b""
            place = number(1, len(self._locations)) + number(2, 1) + number(3, 0x401000 + frame * 24)
            self._tables.append(message(4, place, inlined, self._line(frame)))
        return self._locations[frame]

    def write(self, path: Path, counts: Counter[int]) -> int:
        """Return the size before compression."""
        out = [
            number(9, 1_700_000_000 * 10**9),
            message(1, self._samples),
            message(1, self._cpu),
            number(10, counts.total() * PERIOD_NS // 16),
            message(11, self._cpu),
            number(12, PERIOD_NS),
            *self._tables,
        ]
        values = {count: number(2, count) + number(2, count * PERIOD_NS) for count in set(counts.values())}
        for node, count in counts.items():
            label = self._labels[node % len(self._labels)] if node % 5 == 0 else b""
            out.append(message(2, values[count], message(1, self._packed[node]), label))
        data = b"".join(out) + self._tail
        path.write_bytes(gzip.compress(data, 1, mtime=0))
        return len(data)


def run_service(dice: Dice, functions: int, stacks: int) -> tuple[Encoder, Counter[int]]:
    program = Program(dice, GO, functions)
    sampler = Sampler(program, trunk=8, depth=40, novelty=0.75, reach=8)
    counts: Counter[int] = Counter()
    while len(counts) < stacks:
        counts[sampler.draw()] += 1
    return Encoder(program, sampler.tree), counts


def write_pprof(path: Path, dice: Dice, scale: float) -> Json:
    encoder, counts = run_service(dice, 30_000, scaled(200_000, scale))
    return totals(len(counts), counts.total(), counts.total() * PERIOD_NS, "nanoseconds", encoder.write(path, counts))


def write_fleet(folder: Path, dice: Dice, scale: float) -> Json:
    """Each host sees its own part of the stacks of one service."""
    encoder, service = run_service(dice, 2_000, 5_000)
    stacks = list(service.elements())
    records = samples = size = 0
    folder.mkdir(exist_ok=True)
    for host in range(scaled(1_000, scale)):
        counts = Counter(dice.pick(stacks) for _ in range(3_000))
        size += encoder.write(folder / f"host-{host:04}.pb.gz", counts)
        records, samples = records + len(counts), samples + counts.total()
    return totals(records, samples, samples * PERIOD_NS, "nanoseconds", size)
