"""`flamelint show`, and the Verify commands that lead to it."""

import json
import os
import re
import shutil
import subprocess

from harness import CORPUS, HOSTILE_NAMES, CommandTest

ISSUES = CORPUS / "ruby" / "issues.vernier.json.gz"
LIBRARY = "/usr/lib/python3/dist-packages/orm/query.py"
SHOP = f"""\
main (shop.py:3);page (shop.py:10);total (cart.py:5) 100
main (shop.py:3);page (shop.py:10);total (cart.py:6);price (cart.py:20) 200
main (shop.py:4);each ({LIBRARY}:1);total (cart.py:7);fetch ({LIBRARY}:2);build ({LIBRARY}:3);\
send ({LIBRARY}:4);wait ({LIBRARY}:5) 400
main (shop.py:4);total (report.py:9) 50
main (shop.py:4);subtotal (report.py:30) 250
"""


def rows(drill, key, *fields):
    return [tuple(row.get(field) for field in ("function", *fields)) for row in drill[key]]


class Functions(CommandTest):
    def show(self, what, folded=SHOP, *options):
        return self.json("show", what, self.write("cpu.folded", folded).name, *options)

    def test_callers_callees_and_lines(self):
        drill = self.show("total")
        self.assertEqual((drill["cost"]["self"], drill["cost"]["total"], drill["cost"]["share"]), (100, 700, 0.7))
        self.assertEqual(rows(drill, "callers", "line", "through", "total"),
                         [("main", 4, "each", 400), ("page", 10, None, 300)])
        self.assertEqual(rows(drill, "callees", "total"), [("fetch", 400), ("price", 200)])
        self.assertEqual(rows(drill, "lines", "line", "self", "total"),
                         [("total", 7, 0, 400), ("total", 6, 0, 200), ("total", 5, 100, 100)])
        self.assertEqual(rows(drill, "leaves", "self"), [("wait", 400), ("price", 200), ("total", 100)])
        self.assertEqual(drill["left_out"], {})

    def test_lines_are_numbered_where_the_format_has_no_files(self):
        path = CORPUS / "jvm/payments-1.jfr"
        text = self.text("show", self.json(path)["findings"][0]["id"], path)
        self.assertRegex(text, r"% line [1-9]")
        self.assertNotIn("line 0", text)

    def test_a_run_of_library_frames_is_folded(self):
        self.assertEqual(rows(self.show("total"), "tree", "depth", "folded", "total"),
                         [("total", 0, None, 700), ("fetch", 1, None, 400), ("wait", 2, 2, 400),
                          ("price", 1, None, 200)])

    def test_recursion_counts_once(self):
        drill = self.show("walk", "main;walk;walk;walk;leaf 60\nmain;walk;visit;walk;visit;walk 30\nmain;other 10\n")
        self.assertEqual((drill["cost"]["self"], drill["cost"]["total"]), (30, 90))
        self.assertEqual(rows(drill, "callers", "total"), [("main", 90), ("visit", 30)])
        self.assertEqual(rows(drill, "callees", "total"), [("leaf", 60), ("visit", 30)])
        self.assertEqual(rows(drill, "tree", "total", "recursive"), [("walk", 90, True), ("leaf", 60, None)])

    def test_mutual_recursion_is_merged_but_a_helper_used_twice_is_not(self):
        drill = self.show("main", "main;" + "even;odd;" * 5000 + "leaf 70\nmain;timed;load;timed;parse 30\n")
        self.assertEqual(rows(drill, "tree", "depth", "total"),
                         [("main", 0, 100), ("even", 1, 70), ("odd", 2, 70), ("leaf", 3, 70),
                          ("timed", 1, 30), ("load", 2, 30), ("timed", 3, 30), ("parse", 4, 30)])

    def test_a_call_made_both_above_and_beneath_the_function_stays_beneath_it(self):
        drill = self.show("inner", "a;b;inner;a;b;leaf 10\n")
        self.assertEqual([name for name, in rows(drill, "tree")], ["inner", "a", "b", "leaf"])

    def test_a_block_that_is_named_after_its_method_is_not_recursion(self):
        drill = self.show("rows", f"main (a.py:1);rows (a.py:5);each ({LIBRARY}:1);rows (a.py:6);row (a.py:9) 10\n")
        self.assertEqual(rows(drill, "callers"), [("main",)])
        self.assertEqual(rows(drill, "tree", "depth", "recursive"), [("rows", 0, None), ("row", 1, None)])

    def test_an_exact_name_comes_before_a_pattern(self):
        names = ["main.(*T).Run", "valid?", "validate", "Array#[]", "operator+", "a.c", "abc"]
        folded = "".join(f"root;{name} {10 * (i + 1)}\n" for i, name in enumerate(names))
        for what, name in [*zip(names, names), ("(*T).Run", names[0]), ("^vali.*e$", "validate"), ("#[]", "Array#[]")]:
            with self.subTest(what):
                drill = self.show(what, folded)
                self.assertEqual((drill["subject"]["function"], drill["other_matches"]), (name, []))

    def test_a_shortened_name_can_be_pasted(self):
        name = "app::" + "Long" * 100 + "::run"
        self.write("long.folded", f"main;{name} 10\n")
        label = re.search("`(app::.*?)`", self.text("top", "long.folded"))[1]
        self.assertLess(len(label), len(name))
        self.assertEqual(self.json("show", label, "long.folded")["subject"]["function"], name)

    def test_of_several_matches_the_dearest_is_shown_and_the_rest_can_be_chosen(self):
        self.assertEqual(rows(self.show("total"), "other_matches", "file"), [("total", "report.py")])
        self.assertEqual(rows(self.show("tota"), "other_matches", "total"), [("subtotal", 250), ("total", 50)])
        for what in ["total (report.py)", "total (report.py:9)"]:
            self.assertEqual(self.show(what)["cost"]["total"], 50)
        self.assertEqual(self.show("fetch|price")["subject"]["function"], "price")
        self.assertEqual(self.show(r"report\.py")["subject"]["function"], "subtotal")

    def test_a_function_with_no_file_is_placed_by_its_module(self):
        profile = CORPUS / "native" / "logship-6.perf.txt.gz"
        text = self.text("show", "__libc_start_call_main", profile)
        name, module = re.search(r"- 99% `(.*?)` \(`(.*?)`\)", text).groups()
        self.assertGreater(self.json("show", f"{name} ({module})", profile)["cost"]["share"], 0.9)

    def test_filters_narrow_it(self):
        self.assertEqual(self.show("total", SHOP, "--focus=page", "--ignore=price")["cost"]["total"], 100)

    def test_no_match_suggests_the_nearest(self):
        self.write("cpu.folded", SHOP)
        self.assert_refused(["show", "prise", "cpu.folded"], 'the nearest are "price", ')
        self.assert_refused(["show", "price(", "cpu.folded"], "not a valid pattern", '"price"')
        self.assert_refused(["show", "row_fro", ISSUES], 'the nearest are "IssueList#row_for"')

    def test_a_name_that_is_filtered_out_is_not_taken_for_a_pattern(self):
        self.write("cpu.folded", SHOP)
        self.assert_refused(["show", "total", "cpu.folded", "--focus=subtotal"], "costs nothing in this view")

    def test_bad_usage(self):
        self.write("cpu.folded", SHOP)
        for arguments in [[], ["cpu.folded"], ["", "cpu.folded"]]:
            self.assert_refused(["show", *arguments], "flamelint show WHAT PROFILE")
        self.assert_refused(["show", "comb-00000000", ISSUES], "no finding comb-00000000", "it has comb-")

    def test_queries_are_those_beneath_the_function(self):
        def counts(what):
            return [query["count"] for query in self.json("show", what, ISSUES, "--max-tokens=50000")["queries"]]
        self.assertEqual(counts("IssueList#rows").count(300), 1)
        self.assertEqual(counts("PG::Connection#exec_prepared").count(300), 1)
        self.assertNotIn(300, counts("RepositoriesController#page"))
        self.assertEqual(sum(counts("IssueList#rows")) + sum(counts("RepositoriesController#page")),
                         sum(counts("RepositoriesController#issues")))

    def test_names_stay_text(self):
        names = [name.replace(";", "") for name in HOSTILE_NAMES] + ["`" * 5]
        self.write("odd.folded", "".join(f"main;{name} 100\n" for name in names))
        text = self.text("show", "main", "odd.folded")
        self.assertNotRegex(text, "[\x1b\x07\u202e]|##\\[")
        self.assertIn("`</script><img src=x onerror=alert(1)>`", text)
        fence, tree = re.search("(?ms)^(`+)\n(.*?)^\\1$", text).groups()
        self.assertIn("````", tree)
        self.assertNotIn(fence, tree)


class Budgets(CommandTest):
    def test_show_keeps_to_any_budget_and_says_what_it_left_out(self):
        finding = self.json(ISSUES)["findings"][0]["id"]
        for what in [finding, "RepositoriesController#issues"]:
            for tokens in [50, 90, 150, 300, 600]:
                with self.subTest(what=what, tokens=tokens):
                    arguments = ["show", what, ISSUES, f"--max-tokens={tokens}"]
                    markdown, document = self.text(*arguments), self.text(*arguments, "--output=json")
                    self.assertLessEqual(max(len(markdown.encode()), len(document.encode())), 3 * tokens)
                    self.assertTrue(markdown.endswith("Raise `--max-tokens`.\n"))
                    self.assertTrue(json.loads(document)["left_out"])

    def test_what_is_shown_and_what_is_left_out_add_up(self):
        self.write("wide.folded", "".join(f"main;work;step_{i} {i + 1}\n" for i in range(3000)))
        drill = self.json("show", "work", "wide.folded")
        self.assertEqual(drill["callees"][0]["function"], "step_2999")
        self.assertEqual(len(drill["callees"]) + drill["left_out"]["callees"], 3000)
        self.assertEqual(rows(drill, "callers"), [("main",)])

    def test_top_keeps_to_a_budget_only_when_given_one(self):
        self.write("wide.folded", "".join(f"step_{i} {i + 1}\n" for i in range(1000)))
        self.assertEqual(self.text("top", "wide.folded", "--limit=0").count("`step_"), 1000)
        self.assertEqual(self.text("top", "wide.folded", "--max-tokens=9000"), self.text("top", "wide.folded"))
        for tokens in [50, 200, 2000]:
            text = self.text("top", "wide.folded", "--limit=0", f"--max-tokens={tokens}")
            self.assertLessEqual(len(text.encode()), 3 * tokens)
            self.assertIn("Raise `--max-tokens`", text)
        self.assertIn(f"Left out to fit: {1000 - text.count('`step_')} functions", text)


class Verify(CommandTest):
    def verify(self, *arguments):
        """Each finding, with what its Verify command gives."""
        findings = self.json(*arguments)["findings"]
        self.assertTrue(findings)
        return [(finding, json.loads(self.shell(finding["verify"] + " --output=json"))) for finding in findings]

    def shell(self, command):
        done = subprocess.run(["sh", "-c", command], capture_output=True, cwd=self.folder, env=self.environment(),
                              stdin=subprocess.DEVNULL, timeout=120, check=False)
        self.assertEqual(done.returncode, 0, f"{command}: {done.stderr}")
        return done.stdout.decode()

    def assert_proves(self, *arguments):
        for finding, drill in self.verify(*arguments):
            self.assertEqual(drill["finding"]["id"], finding["id"])
            self.assertEqual(drill["cost"]["total"], finding["cost"]["value"])

    def test_it_runs_whatever_the_file_is_called(self):
        for name in ["two words", "it's \"quoted\"", "-dash", "--output=json", "new\nline", "ends\n", "show", "top",
                     os.fsdecode(b"latin\xe9"), "$(touch made);`x`*~#\\", "caf\u00e9", "##[x]", "100%s"]:
            with self.subTest(name):
                self.write(name, "main;spin 900\nmain;rest 100\n")
                given = f"./{name}" if name in ("show", "top") else name
                [finding] = json.loads(self.text("--output=json", "--", given))["findings"]
                self.assertIn("Hot", self.shell(finding["verify"]))
                printed = re.search("(?m)^- Verify: (`+) ?(.*?) ?\\1$", self.text("--", given))[2]
                self.assertEqual(printed, finding["verify"])
        self.assertFalse((self.folder / "made").exists())

    def test_it_repeats_the_options_that_shape_the_view(self):
        shutil.copy(ISSUES, self.folder)
        for options in [["--focus", "row_for|it's"], ["--ignore=Overview Helper|#page"], ["--thread=."],
                        ["--since", "10ms", "--until=0.5 s"], ["--metric=samples"], ["--include-idle"],
                        ["--app=^app/", "--app=^lib/"]]:
            with self.subTest(options):
                self.assert_proves(ISSUES.name, *options)

    def test_it_shows_the_counted_queries(self):
        [(finding, drill)] = self.verify(ISSUES)
        self.assertEqual([(query["count"], query["query"]) for query in drill["queries"]],
                         [(finding["evidence"]["count"], finding["evidence"]["query"])])

    def test_a_finding_on_another_metric_is_shown_in_that_metric(self):
        others = [(finding, drill) for finding, drill in self.verify(CORPUS / "jvm" / "payments-3.jfr")
                  if finding["analyzer"] == "lock-contention"]
        self.assertEqual([drill["cost"]["metric"] for _, drill in others], ["lock"])
        self.assertEqual(others[0][1]["cost"]["total"], others[0][0]["cost"]["value"])

    def test_samples_that_are_not_beneath_the_blamed_function_are_in_the_tree_too(self):
        finding, drill = self.verify(CORPUS / "go" / "feed.pb.gz")[0]
        roots = [row["function"] for row in drill["tree"] if row["depth"] == 0]
        self.assertEqual(roots[0], finding["blame"]["function"])
        self.assertIn("runtime.gcBgMarkWorker", roots)

    def test_a_finding_that_blames_nothing_shows_the_whole_profile(self):
        self.write("few.folded", "main;a 3\nmain;b 2\n")
        self.write("flat.folded", "".join(f"main;step_{i} 100\n" for i in range(30)))
        unnamed = CORPUS / "native" / "logship-6.perf.txt.gz"
        for path, analyzer in [("few.folded", "low-samples"), ("flat.folded", "flat-profile"),
                               (unnamed, "symbolization")]:
            with self.subTest(analyzer):
                finding, drill = self.verify(path)[0]
                self.assertEqual((finding["analyzer"], drill["subject"]), (analyzer, None))
                self.assertAlmostEqual(drill["cost"]["share"], 1)
                self.assertTrue(drill["tree"] and drill["leaves"])
