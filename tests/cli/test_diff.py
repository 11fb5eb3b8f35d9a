"""`flamelint diff`: what must fail, beside the near misses that must not."""

import gzip
import json
import re
import subprocess

from harness import CORPUS, HOSTILE_NAMES, CommandTest, folded

STEADY = {f"main;page;part_{letter}": 500 for letter in "abcdefgh"}
BASE = {**STEADY, "main;cart;total": 1000}
BOARD = {name: CORPUS / f"ruby/board-{name}.vernier.json.gz" for name in ("a1", "a2", "c1")}


def blamed(findings):
    return [finding["blame"] and finding["blame"]["function"] for finding in findings]


class DiffTest(CommandTest):
    def diff(self, base, head, *options):
        """Each side is a dictionary of stacks, folded text, or a list of those."""
        sides = []
        for side, runs in (("base", base), ("head", head)):
            for number, run in enumerate(runs if isinstance(runs, list) else [runs]):
                sides.append(f"--{side}={side}{number}.txt")
                self.write(f"{side}{number}.txt", run if isinstance(run, str) else folded(run))
        done = self.run_raw("diff", *sides, *options, "--output=json")
        self.assertEqual(done.stderr, b"")
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, report["verdict"] == "regressed")
        return report

    def assert_blames(self, base, head, functions, *options):
        self.assertEqual(blamed(self.diff(base, head, *options)["findings"]), functions)

    def assert_unchanged(self, base, head, *options):
        self.assertEqual(self.diff(base, head, *options)["verdict"], "unchanged")


class Blame(DiffTest):
    def test_a_costlier_function_is_blamed_once_with_both_costs(self):
        report = self.diff(BASE, {**BASE, "main;cart;total": 3000})
        self.assertEqual(blamed(report["findings"]), ["total"])
        cost = report["findings"][0]["cost"]
        self.assertEqual([round(cost[key], 6) for key in ("base", "head", "value", "share")], [1000, 3000, 2000, 0.4])

    def test_the_deepest_new_function_that_holds_the_rise(self):
        self.assert_blames(BASE, {**BASE, "main;cart;total;audit;digest": 450, "main;cart;total;audit": 20}, ["digest"])
        self.assert_blames(BASE, {**BASE, "main;cart;total;audit;x": 250, "main;cart;total;audit;y": 250}, ["audit"])

    def test_a_lesser_caller_that_now_calls_a_helper_far_more(self):
        base = {**STEADY, "main;cart;format": 500, "main;mail;format": 50, "main;cart": 50, "main;mail": 50}
        self.assert_blames(base, {**base, "main;mail;format": 2000}, ["mail"])
        self.assert_blames(base, {**base, "main;cart;format": 2000, "main;mail;format": 200}, ["format"])

    def test_a_new_caller_of_a_helper_whose_cost_lies_deeper(self):
        for leaves, costlier in ((["escape"], "`escape`, which went"), (["escape", "pad"], "`walk`, which, with all")):
            base = {**BASE, **{f"main;export;serialize;walk;{leaf}": 100 for leaf in leaves}}
            with self.subTest(leaves):
                finding, = self.diff(base, {**base, **{f"main;cart;serialize;walk;{leaf}": 900 for leaf in leaves}})[
                    "findings"]
                self.assertIn(f"`cart` now spends far more in {costlier}", finding["message"])

    def test_a_new_caller_that_had_no_samples_is_not_one_that_was_renamed(self):
        base = {**BASE, "main;export;serialize;escape": 200}
        finding, = self.diff(base, {**base, "main;checkout;serialize;escape": 2500})["findings"]
        self.assertEqual(finding["title"], "Higher cost in `checkout`")
        self.assertIn("make fewer", finding["advice"])
        self.assert_blames(base, {**BASE, "main;export_all;serialize;escape": 2700}, ["escape"])

    def test_a_helper_that_got_slow_for_a_caller_that_it_had_or_may_have_had(self):
        for before in ({"export": 200, "cart": 30}, {"export": 5}):
            base = {**BASE, **{f"main;{caller};serialize;escape": count for caller, count in before.items()}}
            with self.subTest(before):
                self.assert_blames(base, {**base, "main;cart;serialize;escape": 1500}, ["escape"])

    def test_a_rise_spread_over_many_callees(self):
        base = {**STEADY, **{f"main;report;export;field_{number}": 20 for number in range(20)}}
        head = {stack: count * 6 if "export" in stack else count for stack, count in base.items()}
        self.assert_blames(base, head, ["export"])

    def test_the_path_reaches_up_to_a_function_that_is_blamed_for_all_beneath_it(self):
        base = {**STEADY, **{f"main;export;f{n};g{n};h{n};i{n};j{n}": 60 + n for n in range(6)}}
        self.diff(base, {stack: count * 6 if "export" in stack else count for stack, count in base.items()})
        self.assertIn("Path: `export` > (1 frame) > `g5` > `h5`",
                      self.run_raw("diff", "base0.txt", "head0.txt").stdout.decode())

    def test_a_part_of_a_subtree_does_not_hide_a_larger_rise_in_the_rest(self):
        base = {**STEADY, **{f"main;{caller};parse;{part}": 100 for caller in ("one", "two")
                             for part in ("scan", "build", "locate")}}
        head = {stack: count * 5 if "one" in stack else count for stack, count in base.items()}
        first = self.diff(base, {**head, "main;two;parse;locate": 6000})["findings"][0]
        self.assertEqual((first["blame"]["function"], round(first["cost"]["value"])), ("locate", 6300))

    def test_siblings_that_rise_together_blame_their_common_caller(self):
        base = {**STEADY, "main;cart;tax": 300, "main;cart;total": 300, "main;cart;round": 200}
        self.assert_blames(base, {stack: count * 5 if "cart" in stack else count for stack, count in base.items()},
                           ["cart"])
        self.assert_blames({**base, "main;cart;round": 900},
                           {**base, "main;cart;round": 900, "main;cart;tax": 1800, "main;cart;total": 1500},
                           ["tax", "total"])

    def test_work_that_was_traded_for_a_saving_under_the_same_caller_passes(self):
        base = {**STEADY, "main;cart;search": 2500, "main;cart;prepare": 50}
        report = self.diff(base, {**base, "main;cart;search": 100, "main;cart;prepare;index": 600})
        self.assertEqual(report["verdict"], "improved")
        self.assertRegex(" ".join(report["notes"]), "`prepare` went from .* saved under the same caller")
        self.assert_blames(base, {**base, "main;cart;search": 100, "main;page;part_a;index": 600}, ["index"])

    def test_helpers_beneath_a_regression_are_not_taken_for_the_machine(self):
        base = {"main;load": 600, "main;check": 600, "main;save": 600,
                **{f"main;plan;step_{number}": 100 for number in range(12)}}
        report = self.diff(base, {stack: count * 6 if "plan" in stack else count for stack, count in base.items()})
        self.assertEqual((blamed(report["findings"]), report["drift"]), (["plan"], 1))
        self.assertAlmostEqual(report["findings"][0]["cost"]["share"], 2, places=3)

    def test_new_work_deep_in_a_dependency_is_seen_and_its_package_named(self):
        render = "main (/app/m.py:1);view (/app/v.py:1);render (/lib/site-packages/pages/core.py:1)"
        base = {render: 2000, **{f"main (/app/m.py:1);part_{letter} (/app/p.py:1)": 500 for letter in "abcdef"}}
        finding, = self.diff(base, {**base, f"{render};scrub (/lib/site-packages/tidy/scrub.py:1)": 450})["findings"]
        self.assertEqual((finding["blame"]["function"], finding["evidence"]["package"]), ("view", "tidy"))

    def test_regressions_are_ranked(self):
        self.assert_blames(BASE, {**BASE, "main;cart;tax": 500, "main;page;ads": 900}, ["ads", "tax"])

    def test_renaming_and_inlining_change_nothing(self):
        for name, moved in {"renamed": {"main;cart;sum": 1000}, "inlined": {"main;cart": 1000},
                            "nearly always inlined": {"main;cart": 990, "main;cart;total": 10},
                            "extracted": {"main;cart;total;add_up": 1000}}.items():
            with self.subTest(name):
                self.assert_unchanged(BASE, {**STEADY, **moved})
                self.assert_unchanged({**STEADY, **moved}, BASE)

    def test_lines_folders_and_generated_names_change_nothing(self):
        for before, after in (("total (/app/1/cart.py:10)", "total (/srv/2/cart.py:99)"),
                              ("total (cart.py:10)", "total (basket.py:10)"),
                              ("shop::total::h0123456789abcdef", "shop::total::hfedcba9876543210")):
            with self.subTest(after):
                self.assert_unchanged({**STEADY, f"main;{before}": 1000}, {**STEADY, f"main;{after}": 1000})

    def test_namesakes_in_different_files_are_kept_apart(self):
        base = {f"main (m.py:1);run ({name}.py:1)": 500 for name in "abcdef"}
        report = self.diff(base, {**base, "main (m.py:1);run (c.py:1)": 2000})
        self.assertEqual([finding["blame"]["file"] for finding in report["findings"]], ["c.py"])

    def test_namesakes_in_files_of_one_name_are_kept_apart_wherever_the_checkout_is(self):
        def views(root, orders, users):
            return {**{f"main ({root}/m.py:1);part ({root}/p{number}.py:1)": 500 for number in range(8)},
                    f"main ({root}/m.py:1);get ({root}/orders/views.py:1)": orders,
                    f"main ({root}/m.py:1);get ({root}/users/views.py:1)": users}
        self.assert_unchanged(views("/a", 1500, 20), views("/b", 1500, 20))
        for orders in (20, 1500):
            findings = self.diff(views("/a", 1500, 20), views("/b", orders, 1400))["findings"]
            self.assertEqual([finding["blame"]["file"] for finding in findings], ["/b/users/views.py"])

    def test_template_instances_are_kept_apart(self):
        base = {**STEADY, "main;add<int>": 2000, "main;add<Price>": 50}
        self.assert_blames(base, {**base, "main;add<Price>": 1500}, ["add<Price>"])

    def test_a_function_that_dwarfs_the_rest_is_not_taken_for_the_machine(self):
        self.assert_blames(BASE, {**BASE, "main;cart;total": 200000}, ["total"])
        flat = {f"main;part_{number}": 10 for number in range(300)}
        self.assert_blames({**flat, "main;total": 100}, {**flat, "main;total": 1500}, ["total"])

    def test_library_stacks_that_start_from_another_root(self):
        base = {**BASE, "old_root;decode": 1000, "new_root;decode": 100}
        self.assert_unchanged(base, {**BASE, "new_root;decode": 1100}, "--app=^(main|page|part_.|cart|total)$")
        self.assert_blames(base, {**base, "new_root;decode": 1100}, [None], "--app=^(main|page|part_.|cart|total)$")

    def test_unknown_roots_are_not_gated_on(self):
        self.assert_unchanged({**BASE, "[unknown]": 50}, {**BASE, "[unknown]": 900})


class Noise(DiffTest):
    def test_another_machine_length_or_rate(self):
        for scale in (0.1, 0.5, 0.7, 1.5, 10):
            with self.subTest(scale):
                self.assert_unchanged(BASE, folded(BASE, scale))
                self.assert_blames(BASE, folded({**BASE, "main;cart;total": 4000}, scale), ["total"])

    def test_what_a_faster_machine_or_an_optimisation_spared_is_no_regression(self):
        for scale in (0.2, 0.5, 0.7):
            with self.subTest(scale):
                self.assert_blames(BASE, folded(STEADY, scale) + "main;cart;total 1000\n", [])

    def test_everything_slower_alike_needs_absolute(self):
        report = self.diff(BASE, folded(BASE, 1.25))
        self.assertEqual((report["verdict"], report["drift"]), ("unchanged", 1.25))
        self.assertIn("Everything changing alike", " ".join(report["notes"]))
        self.assertEqual(len(self.diff(BASE, folded(BASE, 1.25), "--absolute")["findings"]), 1)
        self.assert_unchanged(BASE, folded(BASE, 1.03), "--absolute")

    def test_most_functions_far_slower_but_unevenly_is_not_unchanged(self):
        def scaled(factors):
            return {f"root;f{number}": round(60 * factor) for number, factor in enumerate(factors)}
        base = scaled([1] * 24)
        report = self.diff(base, scaled([1.2, 1.5, 2, 2.6, 3.2, 3.8] * 4))
        self.assertRegex(report["summary"], "^Inconclusive: most functions cost far more")
        with_a_fall = self.diff({**base, "root;gone": 400}, scaled([1.2, 1.5, 2, 2.6, 3.2, 3.8] * 4))
        self.assertEqual(with_a_fall["verdict"], "inconclusive")
        self.assert_unchanged(base, scaled([2, 2.1, 2.2, 2.4, 2.5, 2.6] * 4))

    def test_absolute_is_suggested_only_where_totals_could_be_trusted(self):
        def suggests(base, head, *options):
            report = self.diff(base, head, *options)
            return "--absolute" in report["summary"] + " ".join(report["notes"])
        steady, erratic = ([folded(BASE, scale) for scale in scales] for scales in ((2, 2.02), (1.2, 2.8)))
        self.assertFalse(suggests(BASE, folded(BASE, 1.2), "--kind=cpu"))
        self.assertTrue(suggests(BASE, folded(BASE, 2), "--kind=cpu"))
        self.assertFalse(suggests(BASE, folded(BASE, 2), "--kind=wall"))
        self.assertTrue(suggests([BASE] * 2, steady, "--kind=wall"))
        self.assertFalse(suggests([BASE] * 2, erratic, "--kind=cpu"))

    def test_a_program_of_one_function_is_pointed_to_absolute(self):
        slow = {"main;search": 2000}
        for samples in (500, 20):
            with self.subTest(samples):
                quick = {"main;search": samples}
                report = self.diff(slow, quick)
                self.assertEqual(report["verdict"], "inconclusive")
                self.assertRegex(report["summary"], f"The base cost {2000 / samples}× as much.*--absolute")
                self.assertRegex(self.diff(quick, slow)["summary"], "The head cost .*--absolute")
                self.assertEqual(blamed(self.diff(slow, quick, "--absolute")["improvements"]), ["search"])
                self.assert_blames(quick, slow, ["search"], "--absolute")
        self.assertRegex(self.diff(slow, {"main;search": 2400})["summary"], "but more of the same work would not.$")

    def test_absolute_needs_enough_samples_on_one_side(self):
        few, fewer = {"main;search": 60}, {"main;search": 20}
        self.assertNotIn("--absolute", self.diff(few, fewer)["summary"])
        self.assertEqual(self.diff(few, fewer, "--absolute")["verdict"], "inconclusive")

    def test_start_up_that_a_fix_left_as_most_of_the_cost_is_not_new(self):
        boot = {"<internal:gem_prelude>;load_defaults (/usr/lib/ruby/3.1.0/rubygems.rb:9)": 300}
        search = "<main> (/app/a.rb:9);search (/app/a.rb:2)"
        slow, quick = {**boot, search: 2000}, {**boot, search: 100}
        report = self.diff(slow, quick, "--absolute")
        self.assertEqual((report["verdict"], blamed(report["improvements"])), ("improved", ["search"]))
        self.assertEqual(self.diff(quick, slow, "--absolute")["improvements"], [])
        self.assertIn("13% start-up", self.text("head0.txt"))

    def test_threshold(self):
        head = {**BASE, "main;cart;tax": 200}
        self.assert_unchanged(BASE, head)
        self.assert_blames(BASE, head, ["tax"], "--threshold=3%")
        self.assertAlmostEqual(self.diff(BASE, BASE, "--threshold=20%")["detectable"], 0.215, delta=0.005)

    def test_an_unchanged_report_lists_the_biggest_movers(self):
        report = self.diff(BASE, {**BASE, "main;cart;total": 1200, "main;page;part_c": 400})
        self.assertEqual(report["verdict"], "unchanged")
        self.assertEqual([(each["function"], round(each["base"], 3), round(each["head"], 3))
                          for each in report["movers"]],
                         [("total", 0.2, 0.24), ("part_c", 0.1, 0.08)])
        self.assertIn("`total` from 20% to 24%; `part_c` from 10% to 8.0%", report["notes"][0])

    def test_steady_runs_show_a_tenth_more_though_the_machine_varies(self):
        head = {**BASE, "main;cart;total": 1500}
        self.assert_unchanged(BASE, head)
        self.assert_blames([folded(BASE, scale) for scale in (1, 1.6, 0.9)],
                           [folded(head, scale) for scale in (0.8, 1.3, 0.7)], ["total"])

    def test_a_stall_is_not_a_regression_but_the_same_cost_in_many_calls_is(self):
        def recording(stall, each):
            names = [f"part_{letter}" for letter in "abcdefgh"]
            turn = [[0, 1 + number] for number in range(8) for _ in range(each if number == 0 else 2)]
            samples = turn * 100 + [[0, 1]] * stall + turn * 100
            return json.dumps({"$schema": "https://www.speedscope.app/file-format-schema.json",
                               "shared": {"frames": [{"name": name} for name in ("main", *names)]},
                               "profiles": [{"type": "sampled", "name": "main", "unit": "milliseconds", "startValue": 0,
                                             "endValue": len(samples), "samples": samples,
                                             "weights": [1] * len(samples)}]})
        report = self.diff(recording(0, 2), recording(750, 2))
        self.assertEqual(report["verdict"], "unchanged")
        self.assertIn("as when the machine stalls", " ".join(report["notes"]))
        self.assertEqual(self.diff(recording(0, 2), recording(3000, 2))["verdict"], "inconclusive")
        self.assert_blames(recording(0, 2), recording(0, 6), ["part_a"])
        self.assert_blames([recording(0, 2)] * 2, [recording(750, 2)] * 2, ["part_a"])

    def test_more_runs_settle_what_one_pair_cannot(self):
        head = {**BASE, "main;cart;total": 1600}
        report = self.diff(BASE, head)
        self.assertEqual(report["verdict"], "unchanged")
        self.assertRegex(" ".join(report["notes"]), "`total` went from 20% to 32%.* 3 runs a side would settle it")
        self.assert_blames([BASE] * 3, [head] * 3, ["total"])

    def test_a_function_that_varies_between_runs_needs_a_larger_rise(self):
        base = [{**BASE, "main;cart;total": count} for count in (300, 1000, 1700)]
        self.assert_unchanged(base, [{**BASE, "main;cart;total": 1600}] * 3)

    def test_a_live_heap_is_compared_as_it_is(self):
        self.assert_blames({"main;cache": 4e6}, {"main;cache": 9e6}, ["cache"], "--kind=heap")
        self.assert_unchanged({"main;cache": 4e6}, {"main;cache": 4.4e6}, "--kind=heap")

    def test_allocation_is_corrected_for_length(self):
        self.assert_unchanged(BASE, folded(BASE, 3), "--kind=alloc")
        self.assert_blames(BASE, folded({**BASE, "main;cart;total": 4000}, 3), ["total"], "--kind=alloc")

    def test_too_little_data_unusable_symbols_and_other_programs_are_inconclusive(self):
        stripped = {f"0x{address:012x};0x{address + 8:012x}": 500 for address in range(4096, 8192, 512)}
        for cause, head in (("too few samples", folded(BASE, 0.01)), ("unusable", stripped),
                            ("few functions in common", {"start;other": 3000, "start;more": 2000})):
            with self.subTest(cause):
                report = self.diff(BASE, head)
                self.assertEqual(report["verdict"], "inconclusive")
                self.assertIn(cause, report["summary"])
                self.text("diff", "base0.txt", "head0.txt", "--fail-on=inconclusive", status=1)

    def test_a_side_that_was_cut_short_is_inconclusive(self):
        whole = CORPUS / "native/pairs/logship-a1.perf.txt.gz"
        cut = self.write("cut.gz", whole.read_bytes()[:whole.stat().st_size // 2])
        for sides in ((whole, cut), (cut, whole)):
            self.assertRegex(self.json("diff", *sides)["summary"], "^Inconclusive.* cut short")


class Shifts(DiffTest):
    """With no diff to go by, line numbers that moved between the sides show where the edit was."""

    @staticmethod
    def side(cart_grew=0, zones_grew=0, checks=0):
        cart = "main (/app/m.py:1);total (/app/cart.py:{})".format
        zones = "main (/app/m.py:2);{} (/app/zones.py:{});read (/app/io.py:1)".format
        stacks = {f"main (/app/m.py:3);part_{letter} (/app/p.py:1)": 500 for letter in "abcdef"}
        stacks[f"{cart(11)};load (/app/db.py:1)"] = stacks[f"{cart(18 + cart_grew)};tax (/app/tax.py:1)"] = 100
        stacks[f"{cart(19 + cart_grew)};round (/app/tax.py:9)"] = 100
        stacks[zones("first", 5)] = stacks[zones("next", 40 + zones_grew)] = stacks[zones("last", 50 + zones_grew)] = 50
        if checks:
            stacks[f"{cart(14)};is_valid (/app/zones.py:20);parse (/usr/lib/python3.11/re/_parser.py:1)"] = checks
        return stacks

    def test_an_edited_caller_of_code_that_was_there_is_blamed(self):
        finding, = self.diff(self.side(), self.side(cart_grew=2, checks=900))["findings"]
        self.assertRegex(finding["message"],
                         r"^`total` \(`/app/cart.py:14`\) now spends far more in `is_valid`, .* 0 to 900")

    def test_a_function_that_was_added_with_its_call_is_blamed_itself(self):
        self.assert_blames(self.side(), self.side(cart_grew=2, zones_grew=9, checks=900), ["is_valid"])

    def test_lines_that_stayed_move_nothing(self):
        self.assert_blames(self.side(), self.side(checks=900), ["is_valid"])

    def test_a_line_added_at_the_top_of_a_file_is_no_edit_of_its_first_function(self):
        head = {re.sub(r"cart.py:(\d+)", lambda line: f"cart.py:{int(line[1]) + 1}", stack): count
                for stack, count in self.side(checks=900).items()}
        self.assert_blames(self.side(), head, ["is_valid"])

    def test_one_line_out_of_step_with_its_neighbours_is_no_edit(self):
        head = {stack.replace("cart.py:18", "cart.py:16"): count for stack, count in self.side(checks=900).items()}
        self.assert_blames(self.side(), head, ["is_valid"])

    def test_a_function_that_got_slower_itself_keeps_the_blame(self):
        self.assert_blames(self.side(checks=100), self.side(cart_grew=2, checks=1500), ["is_valid"])

    def test_a_diff_overrules_them(self):
        self.write("paths", "docs/notes.md\n")
        self.assert_blames(self.side(), self.side(cart_grew=2, checks=900), ["is_valid"], "--changed=paths")


class Changed(DiffTest):
    BEFORE = {**{f"main (/app/m.py:1);part_{letter} (/app/p.py:1)": 500 for letter in "abcdef"},
              "main (/app/m.py:2);total (/app/shop/cart.py:21);round (/app/shop/money.py:5)": 400,
              "main (/app/m.py:3);count (/app/shop/cart.py:40)": 400}
    AFTER = {stack: count * 5 if "round" in stack else count for stack, count in BEFORE.items()}

    def blame_with(self, changed):
        self.write("changed", changed)
        blame = self.diff(self.BEFORE, self.AFTER, "--changed=changed")["findings"][0]["blame"]
        return blame["function"], blame["line"]

    @staticmethod
    def patch(path, line):
        return (f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
                f"@@ -{line - 1},2 +{line - 1},3 @@\n a\n+++ b\n c\n")

    def test_blame_moves_to_the_caller_that_was_edited(self):
        self.assertEqual(self.blame_with(""), ("round", 5))
        self.assertEqual(self.blame_with(self.patch("shop/cart.py", 22)), ("total", 22))
        self.assertEqual(self.blame_with(self.patch("shop/cart.py", 22).replace("\n", "\r\n").encode("utf-16")),
                         ("total", 22))
        self.assertEqual(self.blame_with("README.md\n./shop/cart.py\n")[0], "total")

    def test_an_edit_between_a_new_caller_and_the_cost_says_where_the_cost_is(self):
        helper = "serialize (/app/ser.py:7);escape (/app/esc.py:9)"
        base = {**self.BEFORE, f"main (/app/m.py:1);export (/app/export.py:5);{helper}": 200}
        self.write("paths", "app/ser.py\n")
        head = {**base, f"main (/app/m.py:1);pay (/app/pay.py:5);{helper}": 1500}
        finding, = self.diff(base, head, "--changed=paths")["findings"]
        self.assertEqual(finding["blame"]["function"], "serialize")
        self.assertIn("the cost shows in `escape`", json.dumps(finding))

    def test_an_edit_elsewhere_or_in_main_moves_nothing(self):
        for path, line in (("other/cart.py", 22), ("p.py", 2), ("m.py", 2)):
            with self.subTest(path):
                self.assertEqual(self.blame_with(self.patch(path, line))[0], "round")
        self.assertEqual(self.blame_with(self.patch("shop/cart.py", 41) + self.patch("shop/money.py", 6))[0], "round")

    def test_of_two_regressions_the_edited_one_is_first(self):
        self.write("changed", self.patch("shop/cart.py", 41))
        after = {**self.AFTER, "main (/app/m.py:3);count (/app/shop/cart.py:40)": 1600}
        self.assert_blames(self.BEFORE, after, ["round", "count"])
        self.write("changed", self.patch("shop/cart.py", 41))
        self.assert_blames(self.BEFORE, after, ["count", "total"], "--changed=changed")

    def test_what_is_no_diff_is_refused(self):
        profile = self.write("a.txt", folded(BASE))
        for content, cause in (("--- a/x\n+++ b/x\n@@ nonsense\n", "line 3"), (b"\x01\x00\x02", "not plain text"),
                               ("\x1b[1mdiff --git a/x b/x\n", "--no-color")):
            self.assert_refused(["diff", profile, profile, f"--changed={self.write('changed', content)}"], cause)
        self.assert_refused(["diff", profile, profile, "--changed=absent"], "absent")


class NewFindings(DiffTest):
    def failing(self, before, after):
        rest = {f"main;part_{number}": 50 for number in range(40)}
        for name, count in (("base.txt", before), ("head.txt", after)):
            self.write(name, folded({**rest, "main;scan": count}))
        self.assertEqual([[each["analyzer"] for each in self.json(name)["findings"]].count("hotspot")
                          for name in ("base.txt", "head.txt")], [0, 1])
        done = self.run_raw("diff", "base.txt", "head.txt", "--fail-on=hotspot", "--threshold=90%", "--output=json")
        failing = blamed(json.loads(done.stdout)["head_findings"])
        self.assertEqual(done.returncode, len(failing))
        return failing

    def test_crossing_an_analyzers_threshold_by_noise_is_not_new(self):
        self.assertEqual(self.failing(345, 360), [])

    def test_crossing_it_by_a_real_rise_is(self):
        self.assertEqual(self.failing(150, 360), ["scan"])


class LostInput(DiffTest):
    def test_it_fails_on_inconclusive_whatever_the_rest_shows(self):
        whole = (CORPUS / "go/cart.pb.gz").read_bytes()
        self.write("runs/a.pb.gz", whole)
        self.text("runs", "--fail-on=inconclusive")
        self.write("runs/b.pb.gz", whole[:len(whole) // 2])
        self.assertTrue(self.json("runs", "--fail-on=inconclusive", status=1)["gate"]["failed"])
        for sides in (("runs/a.pb.gz", "runs"), ("runs", "runs/a.pb.gz")):
            self.assertEqual(self.json("diff", *sides, "--fail-on=inconclusive", status=1)["verdict"], "inconclusive")


class Recordings(DiffTest):
    def test_a_new_n_plus_one_is_counted_and_named(self):
        finding, = self.json("diff", BOARD["a1"], BOARD["c1"], status=1)["findings"]
        self.assertEqual(finding["title"], "N+1 query in `IssueList#row_for`")
        self.assertEqual([finding["evidence"][key] for key in ("kind", "base_count", "count")], ["comb", 0, 170])

    def test_counts_fail_however_little_they_cost(self):
        report = self.json("diff", BOARD["a1"], BOARD["c1"], "--threshold=90%", status=1)
        self.assertEqual(blamed(report["findings"]), ["IssueList#row_for"])

    def test_counts_are_per_request(self):
        runs = [f"--base={BOARD['a1']}", f"--head={BOARD['a1']}", f"--head={BOARD['a2']}"]
        self.assertEqual(self.json("diff", *runs)["verdict"], "unchanged")

    def test_a_fix_is_set_against_its_prediction(self):
        report = self.json("diff", BOARD["c1"], BOARD["a1"])
        improvement, = report["improvements"]
        self.assertEqual((report["verdict"], blamed(report["gone"])), ("improved", ["IssueList#row_for"]))
        self.assertAlmostEqual(-improvement["cost"]["share"], improvement["evidence"]["predicted_share"], delta=0.03)

    def test_sides_may_be_in_different_formats(self):
        for name, status in (("a2", 0), ("c", 1)):
            with self.subTest(name):
                self.text("convert", "--to=folded", "--metric=samples", "-o", "head.txt",
                          CORPUS / f"go/pairs/storefront-{name}.pb.gz")
                report = self.json("diff", CORPUS / "go/pairs/storefront-a1.pb.gz", "head.txt", status=status)
                self.assertEqual(report["verdict"], "regressed" if status else "unchanged")
                self.assertEqual([each.split(".")[-1] for each in blamed(report["findings"])], ["badges"] * status)

    def test_a_folder_is_several_runs(self):
        for name in ("a1", "a2", "a3"):
            self.write(f"base/{name}", gzip.decompress((CORPUS / f"python/pairs/helpdesk-{name}.txt.gz").read_bytes()))
        report = self.json("diff", "base", CORPUS / "python/pairs/helpdesk-b.txt.gz", status=1)
        self.assertEqual((len(report["base"]["files"]), blamed(report["findings"])), (3, ["ticket_row"]))

    def test_sides_that_measure_different_things_are_refused(self):
        cpu, heap = CORPUS / "go/feed.pb.gz", CORPUS / "go/checkout-heap.pb.gz"
        self.assert_refused(["diff", cpu, heap], "CPU time", "live heap")
        self.assert_refused(["diff", cpu, BOARD["a1"]], "CPU time", "wall time")
        self.assert_refused(["diff", cpu, self.write("a.txt", folded(BASE)), "--absolute"], "leave out --absolute")

    def test_both_sides_must_be_given(self):
        for arguments in (["a"], ["a", "b", "c"], ["--base=a"], ["a", "--head=b"]):
            self.assert_refused(["diff", *arguments], "needs two sides")
        self.assert_refused(["diff", "--base", "a1", "a2", "--head", "b1", "b2"], "a2: ", "one path each")

    def test_verify_commands_run_as_printed(self):
        for name in ["(*Page).render[int]", "it's $HOME", "caf\u00e9", *HOSTILE_NAMES]:
            with self.subTest(name):
                head = {**BASE, "main;cart;" + name.replace(";", ","): 2000}
                findings = self.diff(BASE, head)["findings"]
                done = subprocess.run(findings[0]["verify"] + " --output=json", shell=True, cwd=self.folder,
                                      env=self.environment(), capture_output=True, check=True)
                self.assertIn(json.dumps(blamed(findings)[0]), json.dumps(json.loads(done.stdout)))

    def test_markdown(self):
        for name, sides, status in (("regressed", ("a1", "c1"), 1), ("improved", ("c1", "a1"), 0),
                                    ("unchanged", ("a1", "a2"), 0)):
            arguments = ["diff", *(BOARD[side].name for side in sides)]
            self.assert_golden(f"diff-{name}.md", self.text(*arguments, status=status, cwd=CORPUS / "ruby"))
            for tokens in (50, 90, 150, 250):
                report = self.text(*arguments, f"--max-tokens={tokens}", status=status, cwd=CORPUS / "ruby")
                self.assertLessEqual(len(report.encode()), 3 * tokens)
                self.assertIn(name, report.lower())
