"""Names of functions and files, as each language spells them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from large.dice import Dice

# Layers of a program. Function i belongs to layer i % LAYERS.
APP, LIBRARY, RUNTIME = range(3)
LAYERS = 3

NOUNS = """account address archive audit badge batch buffer cart catalog channel
comment config context coupon cursor customer document entry event field filter
header index inventory invoice item label ledger member message node order page
payment policy price project record region report review route rule schema scope
segment session shipment stream subscription table tenant ticket token value
warehouse""".split()
VERBS = """accept apply build call check collect compute convert decode dispatch
emit encode fetch find format handle load lookup map match merge normalize parse
prepare process read render resolve run scan select serialize update validate
visit wrap write""".split()
ROLES = """adapter builder codec factory handler loader manager mapper presenter
registry resolver serializer service store visitor""".split()


class Function(NamedTuple):
    name: str
    file: str


class Words(NamedTuple):
    """The parts that one function's name is spelled from."""

    area: str
    noun: str
    role: str
    verb: str
    topic: str

    @property
    def type(self) -> str:
        return self.noun.title() + self.role.title()

    @property
    def unit(self) -> str:
        return f"{self.noun}_{self.role}"

    @property
    def snake(self) -> str:
        return f"{self.verb}_{self.topic}"

    @property
    def camel(self) -> str:
        return self.verb + self.topic.title()


def spell_cpp(layer: int, w: Words, dice: Dice) -> Function:
    if layer == RUNTIME:
        family = dice.pick(("tcp", "ext4", "__do", "sock", "vfs", "__mm"))
        return Function(f"{family}_{w.snake}", "[kernel.kallsyms]")
    space, file = "shop", "/app/bin/shopd"
    if layer == LIBRARY:
        space = dice.pick(("rocksdb", "grpc_core", "folly", "absl"))
        file = f"/usr/local/lib/lib{space}.so.1"
    owner = f"{space}::{w.type}"
    style = dice.unit()
    if style < 0.12:
        element = f"{space}::{w.area}::{w.noun.title()}"
        owner += f"<std::vector<{element}, std::allocator<{element}> > >"
    elif style < 0.16:
        owner = f"{space}::(anonymous namespace)::{w.type}"
    return Function(f"{owner}::{w.camel}", file)


def spell_java(layer: int, w: Words, dice: Dice) -> Function:
    roots = (
        ("com/example/shop",),
        ("org/springframework", "org/hibernate", "com/fasterxml/jackson", "io/netty"),
        ("java/util", "java/lang", "sun/nio"),
    )
    method = f"lambda${w.camel}$0" if dice.unit() < 0.08 else w.camel
    return Function(f"{dice.pick(roots[layer])}/{w.area}/{w.type}.{method}", "")


def spell_ruby(layer: int, w: Words, dice: Dice) -> Function:
    if layer == RUNTIME:
        owner = dice.pick(("Array", "Hash", "String", "Kernel", "Enumerable"))
        return Function(f"{owner}#{w.snake}", "<cfunc>")
    name = f"{w.area.title()}::{w.type}#{w.snake}"
    file = f"app/services/{w.area}/{w.unit}.rb"
    if layer == LIBRARY:
        gem = dice.pick(("ActiveRecord", "ActiveSupport", "ActionView", "GraphQL"))
        name = f"{gem}::{name}"
        file = f"gem:{gem.lower()}-7.1.3:lib/{gem.lower()}/{w.area}/{w.unit}.rb"
    return Function(f"block in {name}" if dice.unit() < 0.2 else name, file)


def spell_go(layer: int, w: Words, dice: Dice) -> Function:
    if layer == RUNTIME:
        return Function(f"runtime.{w.camel}", f"/usr/local/go/src/runtime/{w.noun}.go")
    module = "example.com/shop/internal"
    if layer == LIBRARY:
        module = dice.pick(("google.golang.org/grpc", "gorm.io/gorm", "go.uber.org/zap"))
    closure = ".func1" if dice.unit() < 0.12 else ""
    name = f"{module}/{w.area}.(*{w.type}).{w.camel}{closure}"
    return Function(name, f"{module}/{w.area}/{w.unit}.go")


def spell_python(layer: int, w: Words, dice: Dice) -> Function:
    stdlib = "/usr/local/lib/python3.12"
    package = dice.pick(("django", "rest_framework", "celery", "jinja2"))
    folder = ("/app/shop", f"{stdlib}/site-packages/{package}", stdlib)[layer]
    return Function(w.snake, f"{folder}/{w.area}/{w.unit}.py")


def spell_js(layer: int, w: Words, dice: Dice) -> Function:
    package = dice.pick(("express", "graphql", "sequelize", "react-dom"))
    urls = (
        f"file:///app/src/{w.area}/{w.unit}.js",
        f"file:///app/node_modules/{package}/lib/{w.area}/{w.unit}.js",
        f"node:internal/{w.area}",
    )
    return Function("" if dice.unit() < 0.15 else w.camel, urls[layer])


# For a call from each layer: the odds that it goes to APP, and to APP or LIBRARY.
CALLS_BACK = ((0.55, 0.93), (0.07, 0.92), (0.25, 0.70))
NO_RETURN = ((0.55, 0.98), (0.07, 0.975), (0.0, 0.0))  # a kernel never calls the program


@dataclass(frozen=True)
class Language:
    spell: Callable[[int, Words, Dice], Function]
    # Names given to the most called functions of the runtime, and their file.
    common: str
    common_file: str
    calls: tuple[tuple[float, float], ...] = CALLS_BACK


CPP = Language(
    spell_cpp,
    "do_syscall_64 asm_exc_page_fault futex_wake tcp_sendmsg clear_page_erms",
    "[kernel.kallsyms]",
    calls=NO_RETURN,
)
JAVA = Language(
    spell_java,
    "java/util/ArrayList.forEach java/util/HashMap.get java/lang/reflect/Method.invoke",
    "",
)
RUBY = Language(spell_ruby, "Array#each Array#map Class#new Hash#each Kernel#tap", "<cfunc>")
GO = Language(
    spell_go,
    "runtime.mallocgc runtime.memmove runtime.growslice runtime.newobject runtime.mapassign",
    "/usr/local/go/src/runtime/malloc.go",
    calls=NO_RETURN,
)
PYTHON = Language(
    spell_python, "__call__ __get__ wrapper", "/usr/local/lib/python3.12/functools.py"
)
JS = Language(spell_js, "parse stringify map forEach", "")
