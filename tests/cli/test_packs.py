"""What the built-in packs make a report say. Each rule's own examples are checked in tests/rules."""

from harness import CommandTest, folded

RUBY_CALLER = "<main> (app/run.rb:1);Cart#total (app/cart.rb:5)"
NODE_CALLER = "main (/app/main.js:1);total (/app/cart.js:5)"
PYTHON_CALLER = "<module> (app/run.py:1);total (app/cart.py:5)"
GO_CALLER = "runtime.main;main.main;main.total"
JVM_CALLER = "java.lang.Thread.run;com.acme.Shop.run;com.acme.Cart.total"


class Packs(CommandTest):
    def first_finding(self, stack):
        self.write("cpu.txt", folded({stack: 5000}))
        return self.json("cpu.txt")["findings"][0]

    def test_a_slow_built_in_is_named_with_its_fix(self):
        for stack, cause, fix in [
            (f"{RUBY_CALLER};String#split", "splits whole strings", "a limit"),
            (f"{NODE_CALLER};realpathSync (node:fs:1)", "resolves symbolic links", "each folder once"),
            (f"{PYTHON_CALLER};stack (/usr/lib/python3.12/inspect.py:1)", "captures the whole stack", "sys._getframe"),
            (f"{GO_CALLER};net/url.(*URL).Query", "parses query strings", "once for the request"),
            (f"{JVM_CALLER};java.lang.NumberFormatException.<init>", "builds exceptions", "Test first"),
            ("main;total;__strcat_avx2", "appends with `strcat`", "pointer to the end"),
        ]:
            with self.subTest(stack):
                finding = self.first_finding(stack)
                self.assertIn(cause, finding["message"])
                self.assertIn(fix, finding["advice"])

    def test_advice_on_a_regular_expression_fits_its_pattern(self):
        for pattern, fix in [(r"\s+$", "trimEnd"), (r".*=on", "Start the pattern with `^`"),
                             (r"^(\d+)+x", "Remove one"), (r"^.*=on$", "Match less text")]:
            with self.subTest(pattern):
                self.assertIn(fix, self.first_finding(f"{NODE_CALLER};RegExp: {pattern}")["advice"])

    def test_lost_callers_have_a_cure_for_those_who_already_used_dwarf(self):
        sample = "app 1 1.0: 1000 cpu-clock:\n\t10 total+0x1 (/srv/app)\n\n"
        report = self.json(self.write("perf.txt", sample * 500))
        self.assertIn("dwarf,65528", report["findings"][0]["advice"])

    def test_the_signal_handler_of_a_rust_profiler_is_not_blamed(self):
        finding = self.first_finding("shop::main;shop::total;pprof::profiler::perf_signal_handler")
        self.assertEqual(finding["blame"]["function"], "shop::total")

    def test_plug_ins_are_named_and_their_look_alikes_are_not(self):
        modules = "/app/node_modules"
        for frame, plugin in [
            (f"check ({modules}/eslint-plugin-n/lib/rules/no-sync.js:1)", "eslint-plugin-n/lib/rules/no-sync"),
            (f"load ({modules}/css-loader/dist/index.js:1)", "css-loader"),
            (f"load ({modules}/@grpc/proto-loader/index.js:1)", None),
            (f"parse ({modules}/postcss-value-parser/index.js:1)", None),
            ("trace (/env/site-packages/pytest_cov/plugin.py:1)", "pytest_cov"),
            ("on_send (/gems/rubocop-1.0/lib/rubocop/cop/style/not.rb:1)", "style/not"),
            ("roundup (/gems/rubocop-1.0/lib/rubocop/cop/team.rb:1)", None),
            ("java.lang.Thread.run;org.apache.maven.plugins.shade.Shader.shade", "org.apache.maven.plugins.shade"),
        ]:
            with self.subTest(frame):
                self.write("cpu.txt", folded({frame: 5000}))
                page = self.text("cpu.txt")
                if plugin:
                    self.assertIn(f"By plug-in: `{plugin}`", page)
                else:
                    self.assertNotIn("By plug-in", page)

    def test_a_scan_is_a_cause_only_in_a_loop(self):
        for name, head, loop, scan, fix in [
            ("cart.js", "function total(rows) {", "rows.forEach((row) => {", "queue.shift();", "with an index"),
            ("cart.py", "def total(rows):", "for row in rows:", "queue.pop(0)", "collections.deque"),
            ("cart.rb", "def total(rows)", "rows.each do |row|", "next if seen.include?(row)", "`Set`"),
        ]:
            for opening, is_loop in [(loop, True), ("if (rows)", False)]:
                with self.subTest(name=name, opening=opening):
                    self.write(name, f"{head}\n  {opening}\n    {scan}\n")
                    self.write("cpu.txt", folded({f"total ({name}:3)": 5000}))
                    self.assertEqual(fix in self.text("cpu.txt", "--source-root=."), is_loop)


class GoUnderPerf(CommandTest):
    def verdict(self, *callers):
        names = ["runtime.mallocgc", "runtime.scanobject", *(f"main.step{number}" for number in range(30))]
        self.write("perf", "".join(
            f"app 7 {number}.000000: 1000 cpu-clock:\n" +
            "".join(f"\t 4f {name} (/srv/app)\n" for name in (names[number % len(names)], *callers)) + "\n"
            for number in range(640)))
        return self.json("perf")

    def test_stacks_that_are_only_leaves_are_not_healthy(self):
        report = self.verdict()
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertIn("perf record -g", report["findings"][0]["advice"])
        self.assertEqual(self.verdict("runtime.goexit")["verdict"], "healthy")
