"""Vernier's JSON, with samples and markers."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from large.dice import Dice
from large.files import Json, compact, scaled, totals, write_text
from large.languages import LAYERS, NOUNS, RUBY, RUNTIME
from large.program import NO_NODE, PLACES, Program, Sampler

CATEGORIES = "Kernel gem Rails Ruby Idle Stalled GC cfunc Thread".split()
IDLE, STALLED, GC, CFUNC, THREAD = range(4, 9)
CATEGORY_OF_LAYER = (CATEGORIES.index("Ruby"), CATEGORIES.index("Rails"), CFUNC)
TICK_NS = 500_000
START_NS = 86_400 * 10**9


class Marker(NamedTuple):
    name: str
    start_ns: int
    end_ns: int
    category: int
    data: Json


def sql_text(shape: int) -> str:
    table = NOUNS[shape % len(NOUNS)] + "s"
    keys = [NOUNS[(shape // len(NOUNS) + 7 * n) % len(NOUNS)] for n in range(1 + shape % 3)]
    where = " AND ".join(f'"{table}"."{key}_id" = ${n}' for n, key in enumerate(keys, 1))
    return f'SELECT "{table}".* FROM "{table}" WHERE {where} LIMIT ${len(keys) + 1}'


class RubyThread:
    """One server thread: it runs, queries the database, waits for the GVL."""

    def __init__(self, program: Program, rows: int, novelty: float = 0.55) -> None:
        self.program = program
        self.sampler = Sampler(program, trunk=60, depth=105, novelty=novelty)
        self.now_ns = START_NS
        self.stacks: list[int] = []
        self.times: list[float] = []
        self.weights: list[int] = []
        self.markers: list[Marker] = []
        self.weight_by_state: Counter[int | None] = Counter()
        # Idle and stalled samples point at copies of their leaf node, which
        # Vernier appends to the stack table: (node, category) -> copy number.
        self.copies: dict[tuple[int, int], int] = {}
        self.query_stacks = [self.sampler.draw() for _ in range(400)]
        while len(self.stacks) < rows:
            self._run()
            self._query()

    def _sample(self, node: int, weight: int, state: int | None = None) -> None:
        if state is not None:
            node = ~self.copies.setdefault((node, state), len(self.copies))
        self.stacks.append(node)
        self.times.append(self.now_ns / 1e6)
        self.weights.append(weight)
        self.weight_by_state[state] += weight
        self.now_ns += weight * TICK_NS + self.program.dice.below(2_000)

    def _mark(self, name: str, start_ns: int, category: int, /, **data: Any) -> None:
        self.markers.append(Marker(name, start_ns, self.now_ns, category, data))

    def _run(self) -> None:
        dice, start = self.program.dice, self.now_ns
        for _ in range(1 + dice.zipf(5)):
            self._sample(self.sampler.draw(), 1 if dice.unit() < 0.9 else 2)
        self._mark("Thread Running", start, THREAD, type="THREAD_RUNNING")

    def _query(self) -> None:
        dice, start = self.program.dice, self.now_ns
        shape = dice.zipf(len(self.query_stacks))
        stack, model = self.query_stacks[shape], NOUNS[shape % len(NOUNS)].title()
        self._sample(stack, 1 + dice.zipf(12), IDLE)
        self._mark(
            "Thread Suspended", start, THREAD, type="THREAD_SUSPENDED", cause={"stack": stack}
        )
        woken = self.now_ns
        self._sample(stack, 1 + dice.zipf(8), STALLED)
        self._mark("Thread Stalled", woken, THREAD, type="THREAD_STALLED")
        binds = [dice.below(900_000) for _ in range(2 + shape % 3)]
        event, text = "sql.active_record", sql_text(shape)
        self._mark(
            event, start, 0, type=event, sql=text, name=f"{model} Load", type_casted_binds=binds
        )
        event = "instantiation.active_record"
        self._mark(
            event, self.now_ns - 40_000, 0, type=event, record_count=dice.zipf(50), class_name=model
        )

    def to_json(self, number: int, pauses: list[Marker]) -> Json:
        program, tree = self.program, self.sampler.tree
        strings: dict[str, int] = {}
        funcs: dict[int, int] = {}
        frames: dict[tuple[int, int], int] = {}

        def string(text: str) -> int:
            return strings.setdefault(text, len(strings))

        categories = [CATEGORY_OF_LAYER[frame // PLACES % LAYERS] for frame in tree.value]
        categories += [state for _, state in self.copies]
        values = tree.value + [tree.value[node] for node, _ in self.copies]
        parents = tree.parent + [tree.parent[node] for node, _ in self.copies]
        stack_frames = [
            frames.setdefault(key, len(frames)) for key in zip(values, categories, strict=True)
        ]
        frame_funcs = [funcs.setdefault(frame // PLACES, len(funcs)) for frame, _ in frames]
        in_ruby = [index % LAYERS != RUNTIME for index in funcs]
        markers = self.markers + pauses
        return {
            "name": f"puma srv tp {number + 1:03}",
            "isMainThread": number == 0,
            "processStartupTime": START_NS / 1e6,
            "registerTime": START_NS / 1e6,
            "pausedRanges": [],
            "pid": 4100,
            "tid": 4100 + number,
            "frameTable": {
                "address": [-1] * len(frames),
                "inlineDepth": [0] * len(frames),
                "category": [category for _, category in frames],
                "subcategory": [0] * len(frames),
                "func": frame_funcs,
                "nativeSymbol": [None] * len(frames),
                "innerWindowID": [None] * len(frames),
                "implementation": [None if in_ruby[f] else string("native") for f in frame_funcs],
                "line": [
                    program.line(f) if in_ruby[func] else 0
                    for (f, _), func in zip(frames, frame_funcs, strict=True)
                ],
                "column": [None] * len(frames),
                "length": len(frames),
            },
            "funcTable": {
                "name": [string(program.function(index).name) for index in funcs],
                "isJS": in_ruby,
                "relevantForJS": in_ruby,
                "resource": [-1] * len(funcs),
                "fileName": [string(program.function(index).file) for index in funcs],
                "lineNumber": [
                    program.first_line(f) if ruby else None
                    for f, ruby in zip(funcs, in_ruby, strict=True)
                ],
                "columnNumber": [None] * len(funcs),
                "length": len(funcs),
            },
            "nativeSymbols": {},
            "samples": {
                "stack": [node if node >= 0 else len(tree) + ~node for node in self.stacks],
                "time": self.times,
                "weight": self.weights,
                "weightType": "samples",
                "length": len(self.stacks),
            },
            "stackTable": {
                "frame": stack_frames,
                "category": categories,
                "subcategory": [0] * len(parents),
                "prefix": [None if parent == NO_NODE else parent for parent in parents],
                "length": len(parents),
            },
            "resourceTable": {"length": 0, "lib": [], "name": [], "host": [], "type": []},
            "markers": {
                "data": [marker.data for marker in markers],
                "name": [string(marker.name) for marker in markers],
                "startTime": [marker.start_ns / 1e6 for marker in markers],
                "endTime": [marker.end_ns / 1e6 for marker in markers],
                "phase": [1] * len(markers),
                "category": [marker.category for marker in markers],
                "length": len(markers),
            },
            "stringArray": list(strings),
        }


def write_vernier(path: Path, dice: Dice, scale: float) -> Json:
    program = Program(dice, RUBY, 6_000)
    threads = [RubyThread(program, scaled(40_000, scale)) for _ in range(5)]
    # Vernier repeats every GC pause in the markers of every thread.
    pause = {"type": "GC_PAUSE", "gc_by": "newobj", "state": "sweeping"}
    pauses = [
        Marker("GC pause", start, start + 20_000 * (1 + dice.zipf(200)), GC, pause)
        for start in range(START_NS, min(thread.now_ns for thread in threads), 13_000_017)
    ]
    return write_threads(path, threads, pauses)


def write_threads(path: Path, threads: list[RubyThread], pauses: list[Marker]) -> Json:
    meta = {
        "interval": 1,
        "startTime": 1_700_000_000_000.0,
        "processType": 0,
        "product": "Ruby/Vernier",
        "stackwalk": 1,
        "version": 28,
        "preprocessedProfileVersion": 48,
        "symbolicated": True,
        "markerSchema": [],
        "sampleUnits": {"time": "ms", "eventDelay": "ms", "threadCPUDelta": "\u00b5s"},
        "categories": [
            {"name": name, "color": "grey", "subcategories": ["Other"]} for name in CATEGORIES
        ],
        "initialVisibleThreads": list(range(len(threads))),
        "initialSelectedThreads": [0],
        "vernierUserMetadata": {},
    }
    tables = [thread.to_json(number, pauses) for number, thread in enumerate(threads)]
    size = write_text(
        path, [compact({"meta": meta, "counters": [], "libs": [], "threads": tables})]
    )
    weight = sum(sum(thread.weights) for thread in threads)
    return totals(
        sum(len(thread.stacks) for thread in threads), weight, weight, "samples", size
    ) | {
        "threads": len(threads),
        "main_thread_weight": sum(threads[0].weights),
        "idle_weight": sum(thread.weight_by_state[IDLE] for thread in threads),
        "stalled_weight": sum(thread.weight_by_state[STALLED] for thread in threads),
        "sql_markers": sum(
            m.name == "sql.active_record" for thread in threads for m in thread.markers
        ),
        "markers": sum(len(thread.markers) + len(pauses) for thread in threads),
        "gc_pauses": len(pauses),
    }
