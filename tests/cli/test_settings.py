"""The settings file: failing on findings, budgets, and accepting."""

import json

from harness import CORPUS, CommandTest, folded

ISSUES = CORPUS / "ruby/issues.vernier.json.gz"
BOARD = [CORPUS / f"ruby/board-{name}.vernier.json.gz" for name in ("a1", "c1")]
HEALTHY = {f"main;page;part_{number}": 100 for number in range(10)}
HOT = {**HEALTHY, "main;cart;total": 1000}


class SettingsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("hot.txt", folded(HOT))
        self.write("healthy.txt", folded(HEALTHY))

    def configure(self, **settings):
        return self.write(".flamelint.json", {"version": 1, **settings})


class Loading(SettingsTest):
    def test_mistakes_are_refused_with_the_place_and_the_cure(self):
        for settings, *causes in (
                ({"budget": []}, '"budgets"'), ({"version": 2}, "upgrade"), ({"fail_on": ["coomb"]}, '"comb"'),
                ({"app": ["("]}, '"app"'), ({"rules": ["absent.json"]}, "absent.json"), ({"budgets": {}}, "a list"),
                ({"budgets": [{"function": "a", "max_shar": 0.1}]}, 'entry 1 of "budgets"', '"max_share"'),
                ({"budgets": [{"function": "a", "max_share": 10}]}, "write 0.1 for 10%"),
                ({"budgets": [{"function": "a", "max_share": "10%"}]}, "write 0.1 for 10%"),
                ({"budgets": [{"function": "a", "max_cost": "3 weeks"}]}, "300ms"),
                ({"budgets": [{"function": "a"}]}, "max_share"), ({"budgets": [{"max_share": 0.1}]}, "exactly one"),
                ({"budgets": [{"function": "(", "max_share": 0.1}]}, '"function"'),
                ({"budgets": [{"category": "sqll", "max_share": 0.1}]}, '"sql"'),
                ({"budgets": [{"calls": "sql", "max_share": 0.1}]}, "max_per_request"),
                ({"accept": [{"id": "comb-1"}]}, '"reason"'), ({"accept": [{"reason": "x"}]}, '"id"'),
                ({"accept": [{"id": "a", "reason": "x"}] * 2}, "twice")):
            with self.subTest(settings):
                self.configure(**settings)
                self.assert_refused(["hot.txt"], ".flamelint.json", *causes)
                self.assert_refused(["top", "hot.txt"], ".flamelint.json")

    def test_a_file_that_was_named_must_exist(self):
        self.assert_refused(["hot.txt", "--config=absent.json"], "absent.json")

    def test_any_encoding(self):
        for encoding in ("utf-8-sig", "utf-16"):
            self.write(".flamelint.json", '{"version": 1,\r\n"fail_on": "any"}\r\n'.encode(encoding))
            self.text("hot.txt", status=1)

    def test_rules_are_found_beside_the_file(self):
        rule = {"id": "ours.total", "name": "total", "origin": "dependency"}
        self.write("perf/rules.json", {"version": 1, "runtime": "native", "rules": [rule]})
        self.write("perf/settings.json", {"version": 1, "rules": ["rules.json"]})
        report = self.json("hot.txt", "--config=perf/settings.json")
        self.assertEqual(report["findings"][0]["blame"]["function"], "cart")

    def test_app_on_the_command_line_replaces_that_of_the_file(self):
        self.configure(app=["^cart$"])
        self.assertEqual(self.json("hot.txt")["findings"][0]["blame"]["function"], "cart")
        self.assertEqual(self.json("hot.txt", "--app=^main$")["findings"][0]["blame"]["function"], "main")


class FailOn(SettingsTest):
    def test_names(self):
        self.write("tiny.txt", "main;a 2\nmain;b 2\n")
        for profile, names, status in (
                ("hot.txt", "comb", 0), ("hot.txt", "comb, hotspot", 1), ("hot.txt", "any", 1),
                ("healthy.txt", "any", 0), ("hot.txt", "inconclusive,regression,budget", 0),
                ("tiny.txt", "any", 0), ("tiny.txt", "inconclusive", 1)):
            with self.subTest((profile, names)):
                self.assertEqual(self.json(profile, f"--fail-on={names}", status=status)["gate"]["failed"], status == 1)

    def test_an_unknown_name_is_refused(self):
        self.assert_refused(["hot.txt", "--fail-on=comb,hotspots"], "--fail-on", '"hotspot"')

    def test_a_comparison_fails_only_on_findings_that_are_new(self):
        self.text("diff", "hot.txt", "hot.txt", "--fail-on=hotspot")
        report = self.json("diff", "healthy.txt", "hot.txt", "--threshold=500%", "--fail-on=hotspot", status=1)
        self.assertEqual([finding["analyzer"] for finding in report["head_findings"]], ["hotspot"])
        report = self.json("diff", "healthy.txt", "hot.txt", "--fail-on=hotspot", status=1)
        self.assertEqual((len(report["findings"]), report["head_findings"]), (1, []))

    def test_the_gates_findings_are_explained(self):
        for name in ("regression", "budget"):
            self.assertIn(f"## {name}\n", self.text("explain", name))


class Budgets(SettingsTest):
    def check(self, budget, *profiles, status=0):
        self.configure(budgets=[budget])
        report = self.json(*profiles, status=status)
        return [each for each in report["findings"] if each["analyzer"] == "budget"], report["gate"]["warnings"]

    def test_each_kind_of_limit_holds_up_to_its_value(self):
        for profile, subject, key, within, over in (
                ("hot.txt", {"function": "^cart$"}, "max_share", 0.5, 0.49),
                ("hot.txt", {"function": "^(cart|total)$"}, "max_cost", 1000, 999),
                (ISSUES, {"function": "row_for"}, "max_cost", "1 min", "100ms"),
                (ISSUES, {"category": "sql"}, "max_share", 0.9, 0.01),
                (CORPUS / "go/checkout-heap.pb.gz", {"function": "."}, "max_cost", "10GB", "1KiB"),
                (BOARD[1], {"calls": "sql"}, "max_per_request", 188, 187)):
            with self.subTest(subject):
                self.assertEqual(self.check({**subject, key: within}, profile), ([], []))
                self.assertEqual(len(self.check({**subject, key: over}, profile, status=1)[0]), 1)

    def test_what_cannot_be_checked_is_a_warning(self):
        for budget, cause in (({"function": "absent", "max_share": 0.1}, "matches nothing"),
                              ({"category": "sql", "max_share": 0.1}, "matches nothing"),
                              ({"function": "cart", "max_share": 0.1, "profiles": "checkout"}, "none of these"),
                              ({"function": "cart", "max_cost": "1ms"}, "unit"),
                              ({"calls": "sql", "max_per_request": 1}, "no markers")):
            with self.subTest(budget):
                self.assertIn(cause, self.check(budget, "hot.txt")[1][0])
                self.assertRegex(self.text("hot.txt"), f"Warning: .*{cause}")

    def test_a_budget_for_some_profiles_is_not_diluted_by_others(self):
        self.assertEqual(self.check({"function": "cart", "max_share": 0.4}, "healthy.txt", "hot.txt"), ([], []))
        budget = {"function": "cart", "max_share": 0.4, "profiles": "hot"}
        finding, = self.check(budget, "healthy.txt", "hot.txt", status=1)[0]
        self.assertEqual((finding["cost"]["share"], finding["blame"]["function"]), (0.5, "cart"))
        self.assertIn("pipe", self.json("-", "hot.txt", stdin=folded(HEALTHY).encode())["gate"]["warnings"][0])

    def test_the_head_of_a_comparison_must_keep_them(self):
        self.configure(budgets=[{"function": "cart", "max_share": 0.4}])
        self.assertIn("Over budget", self.text("diff", "hot.txt", "hot.txt", status=1))
        self.text("diff", "hot.txt", "healthy.txt")


class Accepting(SettingsTest):
    def test_until_it_grows(self):
        found = self.json("hot.txt")["findings"][0]["id"]
        for ceiling, status in (({}, 0), ({"up_to_share": 0.5}, 0), ({"up_to_share": 0.4}, 1),
                                ({"up_to_cost": 1000}, 0), ({"up_to_cost": 900}, 1), ({"up_to_cost": "1h"}, 1)):
            with self.subTest(ceiling):
                self.configure(fail_on=["any"], accept=[{"id": found, "reason": "It is the job.", **ceiling}])
                gate = self.json("hot.txt", status=status)["gate"]
                self.assertEqual([each["reason"] for each in gate["accepted"]], ["It is the job."] * (1 - status))
                self.assertEqual(gate["stale"], [])
                self.assertIn("No longer accepted" if status else "1 accepted finding",
                              self.text("hot.txt", status=status))

    def test_stale_entries_are_pointed_out_by_the_job_that_could_find_them(self):
        self.configure(accept=[{"id": name, "reason": "Old."} for name in ("comb-00000000", "regression-00000000")])
        self.assertEqual(self.json("hot.txt")["gate"]["stale"], ["comb-00000000"])
        self.assertIn("Stale: `regression-00000000` is", self.text("diff", "hot.txt", "hot.txt"))

    def test_accept_all_keeps_the_rest_of_the_file(self):
        before = {"budgets": [{"max_share": 0.1, "function": "cart"}],
                  "accept": [{"reason": "Caf\u00e9.", "id": "comb-00000000"}], "version": 1, "fail_on": ["any"]}
        path = self.write(".flamelint.json", before)
        ids = [finding["id"] for finding in self.json("hot.txt", status=1)["findings"]]
        self.text("hot.txt", "--accept-all")
        saved = path.read_bytes()
        after = json.loads(saved)
        self.assertEqual([entry["id"] for entry in after["accept"][1:]], ids)
        self.assertEqual(json.dumps({**after, "accept": after["accept"][:1]}), json.dumps(before))
        self.text("hot.txt")
        self.text("hot.txt", "--accept-all")
        self.assertEqual(path.read_bytes(), saved)

    def test_accept_all_makes_the_file_and_takes_regressions(self):
        self.text("diff", *BOARD, "--accept-all", "--config=new.json")
        self.assertEqual(self.json("diff", *BOARD, "--config=new.json")["verdict"], "unchanged")

    def test_accept_all_raises_a_ceiling_that_was_passed(self):
        found = self.json("hot.txt")["findings"][0]["id"]
        path = self.configure(accept=[{"id": found, "reason": "Ours.", "up_to_share": 0.1}])
        self.text("hot.txt", "--accept-all", "--fail-on=any")
        self.assertEqual(json.loads(path.read_text())["accept"], [{"id": found, "reason": "Ours.", "up_to_share": 0.6}])

    def test_accept_all_leaves_a_broken_file_alone(self):
        path = self.write(".flamelint.json", '{"version": 1,')
        self.assert_refused(["hot.txt", "--accept-all"], "not valid JSON")
        self.assertEqual(path.read_text(), '{"version": 1,')
        self.assert_refused(["hot.txt", "--accept-all", "--config=absent/settings.json"], "cannot write")
