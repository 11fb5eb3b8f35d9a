"""What is quoted from a checkout, and what the quoted lines are said to show."""

from harness import CommandTest, folded

PYTHON = """\
import re


def match_orders(orders, paid):
    found = []
    for order in orders:
        note(order)
        if is_paid(order, paid):
            found.append(order)
    return found


def is_paid(order, paid):
    key = order.key
    return paid.index(key) >= 0
"""

C = """\
static int count_names(const struct list *names);

int main(void)
{
    for (;;)
        add_name(names, next());
}

void add_name(struct list *names,
              const char *name)
{
    size_t length = count_names(names);
    store(names, length, name);
}

static int
count_names(const struct list *names)
{
    int count = 0;
    while (names = names->next)
        count++;
    return count;
}
"""


def numbers(quote, marked=None):
    return [line["line"] for line in quote["lines"] if marked in (None, line["marked"])]


class Quotes(CommandTest):
    def first(self, stacks, *options, **more):
        return self.json(self.write("cpu.txt", folded(stacks)), *options, **more)["findings"][0]

    def python(self, line=15):
        self.write("repo/shop/orders.py", PYTHON)
        caller = "<module> (/app/run.py:1);match_orders (/app/shop/orders.py:8)"
        return {f"{caller};is_paid (/app/shop/orders.py:{line})": 800, f"{caller};is_paid (/app/shop/orders.py:14)": 50}

    def cause(self, name, source, line):
        """The line rule that explains a costly line of the function `work`."""
        self.write(f"repo/{name}", source)
        stack = "shop.Cart.work" if name.endswith(".java") else "work"
        finding = self.first({f"{stack} ({name}:{line})": 900}, "--source-root=repo")
        self.assertIn(line, numbers(finding["quotes"][0], True))
        return finding["evidence"].get("line_rule")

    def native(self):
        self.write("repo/src/names.c", C)
        return {"main;add_name;count_names": 900, "main;add_name": 20}

    def test_an_improvement_is_placed_in_the_checkout_and_not_where_the_base_ran(self):
        rest = {f"<module> (/app/run.py:2);part{n} (/app/run.py:{10 + n})": 300 for n in range(6)}
        self.write("base", folded({**rest, **self.python()}))
        self.write("head", folded(rest) + folded(self.python(), 0.1))
        self.assertIn("`is_paid` (`shop/orders.py:15`) went", self.text("diff", "base", "head", "--source-root=repo"))

    def test_the_costly_line_its_share_and_the_callers_loop(self):
        blamed, caller = self.first(self.python(), "--source-root=repo")["quotes"]
        self.assertEqual((blamed["file"], numbers(blamed), numbers(blamed, True)),
                         ("shop/orders.py", [13, 14, 15], [15]))
        self.assertAlmostEqual(blamed["lines"][-1]["share"], 800 / 850)
        self.assertEqual((caller["role"], numbers(caller, True)), ("caller", [8]))
        self.assertRegex(self.text("cpu.txt", "--source-root=repo"), r"\n +6 +for order in orders:")

    def test_a_scan_in_a_callers_loop_is_named_with_the_way_to_prove_it(self):
        finding = self.first(self.python(), "--source-root=repo")
        remarks = {remark["label"]: remark["text"] for remark in finding["details"]}
        self.assertIn("line 15", remarks["Cause"])
        self.assertIn("flamelint trend --sizes=", remarks["To be sure"])
        self.assertTrue(finding["advice"])

    def test_source_changes_no_id_cost_or_verdict_and_without_it_there_is_no_advice(self):
        quoted, bare = self.first(self.python(), "--source-root=repo"), self.first(self.python())
        self.assertEqual((quoted["id"], quoted["cost"], bare["advice"]), (bare["id"], bare["cost"], ""))

    def test_a_checkout_of_another_version_is_not_quoted(self):
        finding = self.first(self.python(line=7), "--source-root=repo")
        self.assertNotIn("quotes", finding)
        self.assertIn("another version", str(finding["details"]))

    def test_compiled_script_is_quoted_from_its_source_by_name_and_not_by_its_lines(self):
        self.write("repo/src/shop/cart.ts", """\
export function total(items: Item[]): number {
  log('calling price');
  let sum = 0;
  for (const item of items)
    sum += price(item);
  return sum;
}
""")
        caller = "main (/app/dist/main.js:1);total (/app/dist/shop/cart.js:3)"
        stacks = {f"{caller};price (/app/node_modules/money/index.js:9)": 900, caller: 20}
        finding = self.first(stacks, "--source-root=repo")
        quote = finding["quotes"][0]
        self.assertEqual((quote["file"], numbers(quote, True)), ("src/shop/cart.ts", [5]))
        self.assertEqual(finding["blame"], self.first(stacks, "--no-source")["blame"])

    def test_a_string_that_is_not_indented_does_not_end_its_function(self):
        sources = {"cart.py": 'def total():\n    sql = """\nSELECT 1\n    """\n    return run(sql)\n',
                   "cart.js": "function total() {\n  const tick = '`', sql = `\nSELECT 1\n`;\n  return run(sql);\n}\n"}
        for name, source in sources.items():
            self.write(f"repo/{name}", source)
            [quote] = self.first({f"total ({name}:5)": 900}, "--source-root=repo")["quotes"]
            self.assertEqual(numbers(quote, True), [5])

    def test_a_function_with_no_file_or_line_is_found_by_name(self):
        blamed, caller, main = self.first(self.native(), "--source-root=repo")["quotes"]
        self.assertEqual((blamed["file"], numbers(blamed)), ("src/names.c", list(range(17, 24))))
        self.assertEqual((numbers(caller, True), numbers(main, True)), ([12], [6]))

    def test_a_cheap_call_is_not_marked_when_the_cost_is_on_no_known_line(self):
        stacks = {**self.native(), "main;add_name": 2000, "main;add_name;count_names": 20}
        self.assertEqual(numbers(self.first(stacks, "--source-root=repo")["quotes"][0], True), [])

    def test_the_caller_of_a_function_that_a_macro_made_is_still_quoted(self):
        self.native()
        finding = self.first({"main;add_name;store": 900}, "--source-root=repo")
        self.assertEqual((finding["quotes"][0]["role"], numbers(finding["quotes"][0], True)), ("caller", [13]))
        self.assertNotIn("source", finding)

    def test_a_caller_whose_call_is_not_found_gets_only_its_first_loop(self):
        loops = "".join(f"    while (more{n}())\n        STEP();\n" + "    rest();\n" * 40 for n in range(3))
        self.write("repo/src/run.c", f"void step(void)\n{{\n    work();\n}}\n\nvoid run(void)\n{{\n{loops}}}\n")
        for stack, role, quoted in ("main;run;step", 1, [8]), ("main;run", 0, [8, 50, 92]):
            quote = self.first({stack: 900}, "--source-root=repo")["quotes"][role]
            self.assertEqual([line for line in numbers(quote) if line in (8, 50, 92)], quoted)

    def test_a_name_that_two_files_define_is_not_guessed(self):
        stacks = self.native()
        self.write("repo/old/names.c", C)
        self.assertNotIn("quotes", self.first(stacks, "--source-root=repo"))

    def test_a_call_of_the_users_own_tells_namesakes_apart(self):
        self.native()
        self.write("repo/old/names.c", "void add_name(const char *name)\n{\n    keep(name);\n}\n")
        stacks = {"main;add_name": 60, "main;add_name;__strlen_avx2": 50, **{f"main;task{n}": 40 for n in range(20)}}
        for more, role in ({}, "caller"), ({"main;add_name;count_names": 5}, "blame"):
            lead = self.json(self.write("cpu.txt", folded({**stacks, **more})), "--source-root=repo")["leads"][0]
            self.assertEqual((lead["quotes"][0]["file"], lead["quotes"][0]["role"]), ("src/names.c", role))

    def test_a_method_is_found_in_its_own_class(self):
        self.write("repo/a.cc", "int Tree::find(int key)\n{\n    return 1;\n}\n")
        self.write("repo/b.cc", "int List::find(int key)\n{\n    return 2;\n}\n")
        self.assertEqual(self.first({"main;shop::List::find": 900}, "--source-root=repo")["quotes"][0]["file"], "b.cc")

    def test_the_checkout_around_the_current_folder_is_used_where_it_fits(self):
        (self.folder / "repo/.git").mkdir(parents=True)
        inside = {"cwd": self.folder / "repo"}
        self.assertIn("quotes", self.first(self.native(), **inside))
        self.assertNotIn("quotes", self.first(self.native(), "--no-source", **inside))
        self.assertNotIn("quotes", self.first({"start;other_program;count_names": 900}, **inside))

    def test_a_line_of_an_inlined_callee_is_not_cited(self):
        self.write("repo/a.js", "function scan(rows) {\n  return rows.map(weigh);\n}\n" + "other();\n" * 60)
        for options, line in ([], 900), (["--source-root=repo"], 40):
            frame = {"functionName": "scan", "url": "file:///app/a.js", "lineNumber": 0, "columnNumber": 13}
            ticks = [{"line": line, "ticks": 400}, {"line": 2, "ticks": 100}]
            nodes = [{"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
                     {"id": 2, "callFrame": frame, "hitCount": 500, "positionTicks": ticks}]
            self.write("a.cpuprofile", {"nodes": nodes, "startTime": 0, "endTime": 500000, "samples": [2] * 500,
                                        "timeDeltas": [1000] * 500})
            finding = self.json("a.cpuprofile", *options)["findings"][0]
            self.assertEqual(finding["blame"]["line"], 2)
            self.assertIn("a.js:2`", finding["message"])

    def test_a_line_that_a_closure_inlined_is_not_taken_for_its_makers(self):
        self.write("repo/a.js", "function rank(rows) {\n  const all = rows;\n  all.sort((a, b) =>\n"
                   "    depth(a) - depth(b));\n}\n")
        maker = {"functionName": "rank", "url": "file:///app/a.js", "lineNumber": 0, "columnNumber": 13}
        closure = {"functionName": "", "url": "file:///app/a.js", "lineNumber": 2, "columnNumber": 11}
        for ticked, cited in (2, 3), (4, 4):
            nodes = [{"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
                     {"id": 2, "callFrame": maker, "children": [3]},
                     {"id": 3, "callFrame": closure, "hitCount": 500,
                      "positionTicks": [{"line": ticked, "ticks": 500}]}]
            self.write("a.cpuprofile", {"nodes": nodes, "startTime": 0, "endTime": 500000, "samples": [3] * 500,
                                        "timeDeltas": [1000] * 500})
            finding = self.json("a.cpuprofile", "--source-root=repo")["findings"][0]
            self.assertEqual((finding["blame"]["function"], finding["blame"]["line"]), ("rank", cited))
            self.assertEqual(numbers(finding["quotes"][0], True), [cited])

    def test_advice_that_the_source_already_follows_is_left_out(self):
        waste = {"analyzer": "hotspot", "strategy": "do-it-cheaper", "what": "looks up", "advice": "Use the key.",
                 "unless": r"\.key\b"}
        rule = {"id": "a", "name": "find", "origin": "dependency", "waste": waste}
        self.write("rules.json", {"version": 1, "rules": [rule]})
        stacks = {f"{stack};find (acme/x.py:1)": weight for stack, weight in self.python(14).items()}
        self.assertEqual(self.first(stacks, "--rules=rules.json")["advice"], "Use the key.")
        self.assertEqual(self.first(stacks, "--rules=rules.json", "--source-root=repo")["advice"], "")

    def test_a_line_that_fills_a_cache_is_not_told_to_keep_its_result(self):
        for guard, target, expected in (("!kept", "kept", None), ("!kept[key]", "kept[key]", None),
                                        ("key", "kept", "node.lines.regexp-new"),
                                        ("!kept", "const kept", "node.lines.regexp-new"),
                                        ("key", "key", "node.lines.regexp-new")):
            source = f"function work(key) {{\n  if ({guard}) {{\n    {target} = new RegExp(key);\n  }}\n}}\n"
            self.assertEqual(self.cause("a.js", source, 3), expected, source)

    def test_a_test_for_a_member_is_no_scan_where_the_file_declares_a_hash_table(self):
        python = ("def __init__(self):\n    self.seen = %s\ndef work(self, ids):\n    for i in ids:\n"
                  "        if i in self.seen:\n            return i\n")
        ruby = "def work(ids)\n  seen = %s\n  ids.each do |i|\n    p i\n    next if seen.include?(i)\n  end\nend\n"
        java = ("class Cart {\n  private %s<Long> seen;\n  void work() {\n    for (Long i : ids)\n"
                "      if (seen.contains(i)) return;\n  }\n}\n")
        for name, source, scanned, hashed in (("a.py", python, "[]", "{}"), ("a.py", python, "load()", "set()"),
                                              ("a.rb", ruby, "[]", "Set.new"), ("shop/Cart.java", java, "List", "Set")):
            self.assertTrue(self.cause(name, source % scanned, 5), name)
            self.assertIsNone(self.cause(name, source % hashed, 5), name)

    def test_a_hash_table_of_that_name_or_on_that_line_is_not_always_the_one(self):
        self.assertTrue(self.cause("a.py", "def other():\n    seen = set()\ndef work(ids, seen):\n    for i in ids:\n"
                                           "        if i in seen:\n            return i\n", 5))
        self.assertTrue(self.cause("shop/Cart.java", "class Cart {\n  void work() {\n"
                                   "    List<Long> seen = readIds(resultSet);\n    for (Long i : ids)\n"
                                   "      if (seen.contains(i)) return;\n  }\n}\n", 5))

    def test_a_statement_is_explained_though_it_takes_several_lines(self):
        java = "class Cart {\n  void work() {\n    checkState(open,\n        %s);\n  }\n}\n"
        self.assertEqual(self.cause("shop/Cart.java", java % '"closed (" + name', 3), "jvm.lines.message")
        self.assertIsNone(self.cause("shop/Cart.java", java % '"closed"', 3))
        walk = "void work(void)\n{\n    while (at->next)\n    {\n        %sat = at->next;\n    }\n}\n"
        self.assertEqual(self.cause("a.c", walk % "", 3), "native.lines.list-end")
        self.assertIsNone(self.cause("a.c", walk % "use(at);\n        ", 3))

    def test_a_costly_loop_is_not_explained_by_its_cheap_body(self):
        self.assertIsNone(self.cause("a.py", "def work(ids):\n    for i in load():\n        ids.index(i)\n", 2))

    def test_the_loop_is_quoted_from_beyond_callers_that_only_pass_the_call_on(self):
        steps = "".join(f"def {name}(x):\n    {callee}(x)\n" for name, callee in zip("abcde", "xabcd", strict=True))
        self.write("repo/a.py", f"{steps}def move(rows):\n    for x in rows:\n        e(x)\n")
        stack = "move (a.py:13);e (a.py:10);d (a.py:8);c (a.py:6);b (a.py:4);a (a.py:2)"
        rest = {f"step{i} (b.py:1)": 50 for i in range(10)}
        finding = self.first({stack: 500, **rest}, "--source-root=repo")
        self.assertEqual([numbers(quote, True) for quote in finding["quotes"]], [[2], [4], [6], [13]])
        self.assertRegex(str(finding["details"]), "`move`, 5 calls up")
        mostly_other_work = {f"move (a.py:13);{step}": weight for step, weight in rest.items()}
        finding = self.first({stack: 500, **mostly_other_work}, "--source-root=repo")
        self.assertEqual([numbers(quote, True) for quote in finding["quotes"]], [[2], [4], [6], [8]])

    def test_the_busiest_caller_is_quoted_where_none_brings_most_of_the_cost(self):
        callers = "".join(f"def {name}(x):\n    put(x)\n" for name in "abcdef")
        self.write("repo/a.py", callers + "def put(x):\n    x()\n")
        for busiest, expected in (300, [[14], [4]]), (101, [[14]]):
            stacks = {f"{name} (a.py:{2 * i + 2});put (a.py:14)": busiest if name == "b" else 100
                      for i, name in enumerate("abcdef")}
            quotes = self.first(stacks, "--source-root=repo")["quotes"]
            self.assertEqual([numbers(quote, True) for quote in quotes], expected)
            self.assertEqual("Its busiest caller" in self.text("cpu.txt", "--source-root=repo", "--output=markdown"),
                             len(expected) > 1)

    def test_the_cited_line_is_the_costly_call_where_only_cheap_lines_have_ticks(self):
        self.write("repo/a.js", "function rank(rows) {\n  const all = rows;\n  return order(all);\n}\n")
        caller = {"functionName": "rank", "url": "file:///app/a.js", "lineNumber": 0, "columnNumber": 13}
        callee = {"functionName": "order", "url": "file:///app/node_modules/x/x.js", "lineNumber": 0, "columnNumber": 9}
        for own, cited in (20, 3), (300, 2):
            nodes = [{"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
                     {"id": 2, "callFrame": caller, "children": [3], "hitCount": own,
                      "positionTicks": [{"line": 2, "ticks": own}]},
                     {"id": 3, "callFrame": callee, "hitCount": 500}]
            self.write("a.cpuprofile", {"nodes": nodes, "startTime": 0, "endTime": (500 + own) * 1000,
                                        "samples": [2] * own + [3] * 500, "timeDeltas": [1000] * (500 + own)})
            self.assertEqual(self.json("a.cpuprofile", "--source-root=repo")["findings"][0]["blame"]["line"], cited)

    def test_a_costly_line_with_no_frame_beneath_it_is_named(self):
        for name, source, rule in (
            ("a.py", "def work(text, at):\n    return END_TAG.search(text, at)\n", "python.lines.re-match"),
            ("a.js", "function work(names) {\n  for (const at in names)\n    use(at);\n}\n", "node.lines.for-in"),
            ("a.rb", "def work\n  if @text =~ ending\n    finish\n  end\nend\n", "ruby.lines.match"),
        ):
            self.assertEqual(self.cause(name, source, 2), rule)

    def test_bare_names_are_written_with_their_file(self):
        self.write("cpu.txt", folded({"<module> (run.py:1);__init__ (shop/cart.py:3)": 900}))
        self.assertIn("Hotspot in `__init__` (`cart.py`)", self.json("cpu.txt")["summary"])
