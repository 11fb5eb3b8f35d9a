"""Options, errors and where output goes."""

import os
import subprocess

from harness import BINARY, CommandTest

HOT = "main;serve;render 900\nmain;serve 100\n"


class Usage(CommandTest):
    def test_help_has_examples_and_version_is_one_line(self):
        self.assertIn("Examples:", self.text("--help"))
        self.assertRegex(self.text("--version"), r"\Aflamelint \d+\.\d+\.\d+\n\Z")

    def test_options_go_anywhere_in_either_form(self):
        self.write("a", HOT)
        self.assertEqual(self.text("--limit", "1", "top", "a"), self.text("top", "a", "--limit=1"))

    def test_a_file_named_like_a_subcommand_or_an_option(self):
        self.write("top", HOT)
        self.write("-x", HOT)
        self.assertIn("render", self.text("./top"))
        self.assertIn("render", self.text("--", "-x"))

    def test_wrong_options_name_the_cause_and_the_next_step(self):
        self.write("a", HOT)
        for arguments, cause in [
            (["--ouptut=json"], "the nearest is --output"),
            (["-output=json"], "the nearest is --output"),
            (["--output=report.md"], "use -o report.md"),
            (["--output=yaml"], "markdown, "),
            (["--metric"], "needs a value"),
            (["--include-idle=yes"], "takes no value"),
            (["--latency=300", "--requests=5"], "with its unit"),
            (["--latency=300ms"], "give both"),
            (["--max-tokens=3"], "at least"),
            (["--max-memory=lots"], "512M"),
            (["--limit=3"], "does not apply"),
            (["--focus=("], "not a regular expression"),
            (["--app=("], "--app"),
            (["--focus=nothing"], "matches no function"),
            (["--ignore=main"], "drops every sample"),
            (["--thread=nobody"], "matches no thread"),
            (["--since=1s"], "no times"),
            (["--metric=cycles"], "one of: samples"),
            (["--rules=absent.json"], "absent.json"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(["a", *arguments], cause)

    def test_unusable_input(self):
        self.write("empty", "")
        self.write("prose", "Dear support,\nit is slow.\n")
        self.assert_refused([], "no profile was given")
        self.assert_refused(["absent"], "absent", "cannot open")
        self.assert_refused(["empty"], "it is empty")
        self.assert_refused(["prose"], "not a profile")
        self.assert_refused(["convert", "prose"], "--to=folded")
        self.assert_refused(["explain", "cmob"], '"comb"')

    def test_an_error_cannot_drive_the_terminal(self):
        self.assertNotIn(b"\x1b", self.run_raw("\x1b[2Jabsent").stderr)

    def test_out_file_is_replaced_whole_or_left_alone(self):
        profile, report = self.write("a", HOT), self.write("report.md", "old")
        self.assert_refused(["absent", "-o", "report.md"], "cannot open")
        self.assertEqual(report.read_text(), "old")
        self.assertEqual(self.text("a", "-o", "report.md"), "")
        self.assertEqual(report.read_text(), self.text("a"))
        self.assert_refused(["a", "-o", "no/such/folder"], "cannot write")
        (self.folder / "link").symlink_to(profile)
        self.assert_refused(["a", "-o", "link"], "one of the inputs")
        self.assertEqual(profile.read_text(), HOT)
        self.assertEqual(sorted(os.listdir(self.folder)), ["a", "link", "report.md"])

    def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(self):
        profile = self.write("a", HOT)
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([BINARY, profile], stdout=writer, stderr=subprocess.PIPE, check=False)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        if os.path.exists("/dev/full"):
            with open("/dev/full", "wb") as full:
                done = subprocess.run([BINARY, profile], stdout=full, stderr=subprocess.PIPE, check=False)
            self.assertEqual(done.returncode, 2)
