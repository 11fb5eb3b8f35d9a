"""A random program, and the stacks that a profiler might see in it."""

from __future__ import annotations

from large.dice import Dice
from large.languages import APP, Function, LAYERS, LIBRARY, Language, NOUNS, ROLES, RUNTIME, VERBS, Words

# A frame is a place in a function, numbered function * PLACES + place.
PLACES = 16
NO_NODE = -1


class Program:
    """A random call graph. Functions are named when first asked for."""

    def __init__(self, dice: Dice, language: Language, size: int) -> None:
        self.dice = dice
        self.language = language
        self._per_layer = (size * 4 // 10, size * 5 // 10, size // 10)
        self._callees: dict[int, int] = {}
        self._functions = {
            rank * LAYERS + RUNTIME: Function(name, language.common_file)
            for rank, name in enumerate(language.common.split())
        }
        self._names = set(self._functions.values())

    def function(self, index: int) -> Function:
        while index not in self._functions:
            pick = self.dice.pick
            words = Words(pick(NOUNS), pick(NOUNS), pick(ROLES), pick(VERBS), pick(NOUNS))
            function = self.language.spell(index % LAYERS, words, self.dice)
            if function not in self._names:
                self._names.add(function)
                self._functions[index] = function
        return self._functions[index]

    def first_line(self, index: int) -> int:
        return 5 + index * 37 % 400

    def line(self, frame: int) -> int:
        return self.first_line(frame // PLACES) + 1 + frame % PLACES * 2

    def draw(self, layer: int) -> int:
        """Return a function of the layer; a few are far likelier than the rest."""
        roll = self.dice.unit()
        skew = roll**5 if layer == RUNTIME else roll * roll
        return int(self._per_layer[layer] * skew) * LAYERS + layer

    def callee(self, frame: int) -> int:
        """Return the function called at a frame, nearly always the same one."""
        known = self._callees.get(frame)
        if known is not None and self.dice.unit() < 0.97:
            return known
        caller = frame // PLACES % LAYERS
        to_app, to_either = self.language.calls[caller]
        roll = self.dice.unit()
        function = self.draw(APP if roll < to_app else LIBRARY if roll < to_either else RUNTIME)
        self._callees.setdefault(frame, function)
        return function


class Tree:
    """Stacks as a prefix tree of integers; a parent precedes its children."""

    def __init__(self) -> None:
        self.parent: list[int] = []
        self.value: list[int] = []
        self.depth: list[int] = []
        self._nodes: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.parent)

    def child(self, parent: int, value: int) -> int:
        fresh = len(self.parent)
        node = self._nodes.setdefault(parent << 32 | value, fresh)
        if node == fresh:
            self.parent.append(parent)
            self.value.append(value)
            self.depth.append(1 if parent == NO_NODE else self.depth[parent] + 1)
        return node

    def leaf_first(self, node: int) -> list[int]:
        values = []
        while node != NO_NODE:
            values.append(self.value[node])
            node = self.parent[node]
        return values

    def without_lines(self) -> tuple[Tree, list[int]]:
        """Return the tree of functions, and where each node went in it."""
        merged = Tree()
        moved: list[int] = []
        for parent, frame in zip(self.parent, self.value, strict=True):
            above = NO_NODE if parent == NO_NODE else moved[parent]
            moved.append(merged.child(above, frame // PLACES))
        return merged, moved


class Sampler:
    """Draws stacks so that the often seen are the likeliest to be seen again.

    A draw repeats an earlier one or, with odds `novelty`, branches off it up to
    `reach` frames above the leaf. That gives the long-tailed counts and shared
    prefixes of a real recording.
    """

    def __init__(
        self, program: Program, trunk: int, depth: int, novelty: float, reach: int = 16
    ) -> None:
        self.program = program
        self.tree = Tree()
        self._trunk = trunk
        self._depth = depth
        self._novelty = novelty
        self._reach = reach
        node = NO_NODE
        for rank in range(trunk):  # the server's frames, under every request
            node = self.tree.child(node, ((100 + rank) * LAYERS + LIBRARY) * PLACES)
        self._history = [
            self._descend(node, program.draw(APP), 1 + program.dice.below(2 * (depth - trunk)))
            for _ in range(300)
        ]

    def draw(self) -> int:
        unit, history = self.program.dice.unit, self._history
        # A third of the draws stay near the work of the last few samples.
        window = 16 if unit() < 0.33 else len(history)
        node = history[-1 - int(unit() * window)]
        if unit() < self._novelty:
            node = self._branch(node)
        history.append(node)
        return node

    def _branch(self, node: int) -> int:
        dice, tree = self.program.dice, self.tree
        depth = tree.depth[node]
        climb = min(dice.zipf(self._reach), depth - self._trunk - 1)
        for _ in range(climb):
            node = tree.parent[node]
        # Go back down about as far, drifting towards the mean depth.
        drift = (self._depth - depth) / self._depth
        frames = max(1, round(climb + 1 + 2 * drift + self._reach * (dice.unit() - 0.6) / 2))
        return self._descend(tree.parent[node], tree.value[node] // PLACES, frames)

    def _descend(self, node: int, function: int, frames: int) -> int:
        unit, child, callee = self.program.dice.unit, self.tree.child, self.program.callee
        while True:
            roll = unit()
            frame = function * PLACES + int(PLACES * roll * roll * roll)
            node = child(node, frame)
            frames -= 1
            if frames == 0:
                return node
            function = callee(frame)
