"""What goes beside the findings must reach the reader in every output: warnings, sections, source and rulings."""

import json
import xml.etree.ElementTree as xml

from harness import ROOT, CommandTest

HOT = "main (app/cart.py:1);total (app/cart.py:3) 900\nmain (app/cart.py:1) 100\n"
UNMATCHED_BUDGETS = [{"function": f"^absent{number}$", "max_share": 0.1} for number in range(6)]


class EveryOutput(CommandTest):
    def test_a_warning_reaches_every_report(self):
        self.write("runs/a", HOT)
        self.write("runs/notes", "hello")
        for command, outputs in [(["runs"], ["html"]), (["diff", "runs", "runs"], ["html"]),
                                 (["top", "runs"], []), (["show", "total", "runs"], [])]:
            for output in ["markdown", "text", "json", *outputs]:
                with self.subTest(command=command, output=output):
                    self.assertIn("runs/notes", self.text(*command, "--output", output))

    def test_warnings_past_the_first_few_are_counted(self):
        for number in range(13):
            self.write(f"runs/note{number:02}", "hello")
        self.assert_refused(["runs"], "no readable profile", "note02", "And 10 more")
        self.write("runs/a", HOT)
        last = self.json("runs")["profile"]["warnings"][-1]
        self.assertEqual((last["message"], last["count"]), ("Skipped more files in `runs`.", 3))
        self.assertIn("- 7 more warnings: see", self.text("runs"))
        self.assertIn("`flamelint top` lists 10 more warnings.", self.text("show", "total", "runs"))
        self.assertIn("Warning: Skipped more files in `runs`. (3)", self.text("top", "runs"))

    def test_inputs_that_measure_different_things_are_sections(self):
        files = [self.write("a", HOT), ROOT / "testdata/corpus/node/storefront-5.heapprofile.gz"]
        report = self.text(*files)
        self.assertIn("- `a`: Python, ", report)
        self.assertIn("- `storefront-5.heapprofile.gz`: JavaScript, live heap", report)
        for output in "markdown", "text":
            self.assertIn("goes: live heap", self.text(*files, "--output", output))
        self.assertEqual([row["section"] for row in self.json("top", "--limit=1", *files)["functions"]], [0, 1])
        self.assert_refused(["convert", "--to=folded", *files], "measure different things")

    def test_source_is_quoted_on_a_terminal_and_in_the_page(self):
        self.write("a", HOT)
        self.write("checkout/app/cart.py", "main()\n\ndef total(): pass\n")
        finding = self.json("a")["findings"][0]["id"]
        for command in ["--output=text"], ["--output=html"], ["show", finding, "--output=text"]:
            self.assertIn("> 3  def total(): pass", self.text(*command, "a", "--source-root=checkout"))

    def test_accepted_findings_and_unchecked_budgets_reach_ci(self):
        self.write("a", HOT)
        accept = [{"id": self.json("a")["findings"][0]["id"], "reason": "<Planned>"}]
        accept += [{"id": f"comb-0000000{number}", "reason": "Old"} for number in range(7)]
        self.write(".flamelint.json", {"version": 1, "accept": accept, "budgets": UNMATCHED_BUDGETS})
        skipped = [case.get("message") for case in xml.fromstring(self.text("a", "--output=junit")).iter("skipped")]
        self.assertEqual((skipped[0], len(skipped)), ("Accepted: <Planned>", 7))
        invocation = json.loads(self.text("a", "--output=sarif"))["runs"][0]["invocations"][0]
        self.assertEqual([note["message"]["text"] for note in invocation["toolExecutionNotifications"]], skipped[1:])
        self.assertIn("1 more budget could not be checked", self.text("a"))
        self.assertIn("`comb-00000004` and 2 more are accepted", self.text("a"))

    def test_a_long_verify_command_gives_way_to_the_id(self):
        files = [self.write(f"{'long' * 20}{number}", HOT) for number in range(5)]
        self.assertRegex(self.text(*files), r"Verify: `flamelint show hotspot-\w{8}`, with the same files and options")

    def test_a_long_name_is_cut_between_characters(self):
        for padding in "", "a", "aa":
            self.write("a", "main;" + padding + "\N{SNOWMAN}" * 200 + padding + " 900\n")
            self.assertIn("\N{SNOWMAN}\N{HORIZONTAL ELLIPSIS}\N{SNOWMAN}", self.text("a"))

    def test_refusals_name_the_cause(self):
        self.write("a", HOT)
        self.write("runs/folder.json/a", HOT)
        self.write("list.json", {"version": 1, "budgets": [7]})
        self.write("tiny", "main;total 1e-320\n")
        self.assert_refused(["diff", "a", "tiny"], "tiny", "no samples")
        self.assert_refused(["show", "total", "a", "--output=sarif"], '"show" cannot write sarif')
        self.assert_refused(["a", "--config=runs/folder.json"], "folder.json", "cannot read it")
        self.assert_refused(["a", "--config=list.json"], "list.json", "must be an object")
        self.assert_refused(["a", "--output=github"], "GITHUB_STEP_SUMMARY", "cannot add to it",
                            env={"GITHUB_STEP_SUMMARY": "no/such/folder"})

    def test_out_file_may_be_a_dash_or_a_device(self):
        self.write("a", HOT)
        for out_file in "-", "/dev/stdout":
            self.assertEqual(self.text("a", "-o", out_file), self.text("a"))
