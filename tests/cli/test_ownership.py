"""Whose code it is, when the packs take the user's own for a library; and what is said when none is theirs."""

from harness import CommandTest, folded

GO_LIBRARY = "github.com/gorilla/sessions"


def spread(prefix, weight=20):
    return {prefix.format(n): weight for n in range(20)}


class Ownership(CommandTest):
    def report(self, stacks, *options):
        return self.json(self.write("cpu.txt", folded(stacks)), *options)

    def assert_blames(self, report, basis, function):
        self.assertEqual(report["profile"]["first_party"], basis)
        self.assertEqual((report["findings"][0]["blame"] or {}).get("function"), function)

    def jvm(self, main):
        library = f"{main};org.apache.lucene.index.Writer.add"
        return {f"{library};org.apache.lucene.util.Terms.find": 600, f"{library};org.apache.commons.io.Files.read": 30,
                **spread(library + ";org.apache.lucene.util.Part{}.run")}

    def test_the_package_of_main_is_the_users(self):
        report = self.report(self.jvm("org.apache.lucene.bench.Load.main"))
        self.assert_blames(report, "inferred", "org.apache.lucene.util.Terms.find")
        self.assertEqual(report["profile"]["first_party_inferred"], ["org.apache.lucene"])
        self.assertIn("Taken for your code: `org.apache.lucene`", self.text("cpu.txt"))

    def test_a_launcher_does_not_make_its_framework_the_users(self):
        stacks = self.jvm("org.apache.lucene.boot.Launcher.main;com.shop.Shop.main;com.shop.Search.index")
        self.assert_blames(self.report(stacks), "rules", "com.shop.Search.index")

    def test_a_go_module_is_named_and_not_its_whole_host(self):
        main = "main.main (gopkg.in/conf.v2/cmd/demo/main.go:3)"
        report = self.report({f"{main};gopkg.in/conf%2ev2.scan (gopkg.in/conf.v2/scan.go:9)": 900})
        self.assertEqual(report["profile"]["first_party_inferred"], ["gopkg.in/conf.v2"])
        self.assertIn("Hotspot in `conf.scan`", report["summary"])

    def test_a_go_package_is_not_named_after_its_major_version(self):
        self.write("cpu", folded({f"main.main (cmd/main.go:3);example.com/{package}.Run (run.go:9)": 500
                                  for package in ("conf/v2", "api/v1")}))
        self.assertRegex(self.text("top", "cpu"), r"(?s)`v1\.Run`.*`conf\.Run`")

    def test_a_project_with_no_package_is_named_after_its_folder(self):
        stack = "main (/build/tool-5.4/src/main.c:3);sqlite3_step (/build/tool-5.4/db/step.c:9)"
        self.assertEqual(self.report({stack: 900})["profile"]["first_party_inferred"], ["tool-5.4"])

    def test_app_overrides_what_would_be_inferred(self):
        report = self.report(self.jvm("org.apache.lucene.bench.Load.main"), "--app=Writer")
        self.assert_blames(report, "option", "org.apache.lucene.index.Writer.add")

    def test_an_app_pattern_that_matches_nothing_is_not_healthy(self):
        stacks = {f"main (shop.py:1);part_{number} (shop.py:{number + 10})": 100 for number in range(20)}
        self.assertEqual(self.report(stacks, "--app=shop")["verdict"], "healthy")
        report = self.report(stacks, "--app=shpo")
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertIn("--app", report["summary"])

    def test_a_class_in_the_checkout_is_the_users(self):
        stacks = self.jvm("java.lang.Thread.run")
        self.assertEqual(self.report(stacks)["profile"]["first_party"], "none")
        self.write("repo/src/org/apache/lucene/util/Terms.java", "class Terms {\n  int find() {\n  }\n}\n")
        report = self.report(stacks, "--source-root=repo")
        self.assert_blames(report, "inferred", "org.apache.lucene.util.Terms.find")
        self.assertEqual(report["profile"]["first_party_inferred"], ["org.apache.lucene.util"])

    def test_an_installed_copy_of_the_checkout_is_the_users_but_a_virtual_environment_is_not(self):
        script = "<module> (/jobs/run.py:1);export (/jobs/run.py:9)"
        stacks = {f"{script};render (/venv/lib/python3.12/site-packages/acme/page.py:2)": 900}
        self.write("shop/venv/lib/python3.12/site-packages/acme/page.py", "def render():\n  pass\n")
        self.write("shop/page.py", "def render():\n  pass\n")
        self.assert_blames(self.report(stacks, "--source-root=shop"), "rules", "export")
        self.write("acme/src/acme/page.py", "def render():\n  pass\n")
        self.assert_blames(self.report(stacks, "--source-root=acme"), "inferred", "render")

    def test_an_interpreter_is_the_users_when_the_checkout_defines_its_functions(self):
        names = "run_line", "find_slot", "next_op"
        self.write("perf.txt", "".join(
            f"perl 1 {n}.0: 1000 cpu-clock:\n\t1 {names[max(n % 5 - 2, 0)]} (/usr/bin/perl)\n\t2 loop (/usr/bin/perl)\n"
            "\t3 main (/usr/bin/perl)\n\n" for n in range(200)))
        self.write("app/ext.c", "void run_line(void)\n{\n}\n")
        self.assertEqual(self.json("perf.txt", "--source-root=app")["profile"]["first_party"], "none")
        self.write("perl/run.c", "".join(f"void {name}(void)\n{{\n}}\n" for name in names))
        self.assert_blames(self.json("perf.txt", "--source-root=perl"), "inferred", "run_line")

    def go(self, main_file, library_file):
        top = f"main.serve ({main_file}:9)"
        return {f"{top};{GO_LIBRARY}.Decode ({library_file}:5)": 900}

    def test_a_go_package_beside_main_is_the_main_module(self):
        for main, library, expected in [
                (f"{GO_LIBRARY}/cmd/demo/main.go", f"{GO_LIBRARY}/store.go", "inferred"),
                (f"{GO_LIBRARY}/cmd/demo/main.go", f"{GO_LIBRARY}@v1.2.0/store.go", "rules"),
                ("github.com/acme/shop/main.go", f"{GO_LIBRARY}/store.go", "rules")]:
            with self.subTest(library):
                self.assert_blames(self.report(self.go(main, library)), expected,
                                   f"{GO_LIBRARY}.Decode" if expected == "inferred" else "main.serve")

    def test_importing_a_library_does_not_make_it_the_users(self):
        importing = "<module> (app.py:1);_find_and_load (<frozen importlib._bootstrap>:1);<module> (django/db/x.py:1)"
        stacks = {f"{importing};build (django/db/y.py:1)": 400, "<module> (app.py:5);work (app.py:9)": 600}
        self.assertEqual(self.report(stacks)["profile"]["first_party"], "rules")

    def test_with_none_of_their_own_the_cost_is_given_by_plug_in_and_package(self):
        def frame(name, path):
            return f"{name} (/app/node_modules/{path}.js:1)"

        lint = frame("lint", "eslint/lib/linter")
        rule = f"{lint};{frame('runRules', 'eslint/lib/linter')};{frame('check', 'eslint-plugin-acme/rules/no-loops')}"
        stacks = {**spread(rule + ";" + frame("walk{}", "eslint-plugin-acme/graph"), 30),
                  **spread(f"{lint};{frame('parse', 'espree/index')};" + frame("read{}", "espree/index"))}
        report = self.report(stacks)
        self.assertEqual((report["verdict"], report["profile"]["first_party"]), ("healthy", "none"))
        shares = {key: [(row["name"], row["share"]) for row in report[key]]
                  for key in ("plugins", "packages", "phases")}
        self.assertEqual(shares, {"plugins": [("eslint-plugin-acme/rules/no-loops", 0.6)],
                                  "packages": [("eslint-plugin-acme", 0.6), ("espree", 0.4)],
                                  "phases": [("runRules", 0.6), ("parse", 0.4)]})
        self.assertIn("no-loops", report["summary"])

    def test_a_program_that_runs_as_it_is_loaded_is_not_start_up(self):
        loading = "<module> (cli.py:1);_find_and_load (<frozen importlib._bootstrap>:1);check (django/a.py:1)"
        report = self.report({loading: 900, "<module> (cli.py:2)": 100})
        self.assertNotIn("start-up", [category["name"] for category in report["categories"]])
