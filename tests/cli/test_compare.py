"""flamelint compare. The sides differ grossly, or the threshold is gross, so that no result depends on the machine."""

import json
import signal
import subprocess
import sys
import unittest

from harness import folded
from running import LINGER, RunningTest

SPIN = "i=0; while [ $i -lt {} ]; do i=$((i + 1)); done\n"
QUICK, SLOW = SPIN.format(500), SPIN.format(20000)
STEADY = {f"main (app.py:1);part_{number} (app.py:{number + 10})": 100 for number in range(10)}
FOLDERS = ["--base-dir=base", "--head-dir=head"]
ANYTHING = "--threshold=900%"
on_linux = unittest.skipUnless(sys.platform == "linux", "needs to pin")


class CompareTest(RunningTest):
    def sides(self, base, head):
        self.write("base/job", base)
        self.write("head/job", head)

    def compare(self, status, *options, command=("sh", "job"), **more):
        return json.loads(self.text("compare", "--output=json", *options, "--", *command, status=status, **more))


class Verdicts(CompareTest):
    def test_more_work_fails_with_no_profiler(self):
        self.sides(QUICK, SLOW)
        report = self.compare(1, *FOLDERS)
        cpu, finding = report["measured"]["cpu"], report["findings"][0]
        self.assertEqual((report["verdict"], finding["blame"]), ("regressed", None))
        self.assertTrue(0 < cpu["low"] < cpu["change"] < cpu["high"])
        self.assertEqual(finding["verify"], "flamelint compare --base-dir=base --head-dir=head -- sh job")
        self.assertIn("perf", " ".join(report["notes"]))

    def test_less_work_is_an_improvement(self):
        self.sides(SLOW, QUICK)
        self.assertEqual(self.compare(0, *FOLDERS)["verdict"], "improved")

    def test_a_change_under_the_threshold_passes(self):
        self.sides(QUICK, QUICK)
        self.assertEqual(self.compare(0, *FOLDERS, ANYTHING)["verdict"], "unchanged")

    @on_linux
    def test_a_new_sleep_fails(self):
        self.sides("sleep 0\n", "sleep 0.2\n")
        report = self.compare(1, *FOLDERS, "--threshold=300%")
        self.assertEqual((report["findings"][0]["title"], report["measured"]["in_turns"]), ("More waiting", False))

    def test_profiles_name_the_function_in_every_output(self):
        self.fake_python()
        self.sides(QUICK, SLOW)
        self.write("base/profile.txt", folded(STEADY))
        self.write("head/profile.txt", folded({**STEADY, "main (app.py:1);digest (app.py:4)": 9000}))
        self.write("head/app.py", "def main():\n    digest()\ndef digest():\n    the_new_line()\n")
        for output in ("markdown", "text", "json", "html", "sarif", "github", "junit"):
            with self.subTest(output):
                report = self.text("compare", *FOLDERS, f"--output={output}", "--sarif-file=also.sarif", "--",
                                   "python3", "job", status=1)
                self.assertRegex(report, r"Regressed\. Processor time \+.*digest" if output != "junit" else "digest")
                self.assertIn("digest", (self.folder / "also.sarif").read_text())
                if output == "markdown":
                    self.assertIn("the_new_line", report)

    def test_a_command_that_fails_only_under_the_profiler_shows_why(self):
        self.fake_python()
        job = '[ -z "$FLAMELINT_OUT" ] || { echo "I am traced"; exit 5; }\n'
        self.sides(job, job)
        done = self.run_raw("compare", *FOLDERS, ANYTHING, "--", "python3", "job")
        self.assertEqual((done.returncode, done.stderr), (0, b"| I am traced\n"))
        self.assertIn(b'under py-spy, "python3 job" exited with status 5', done.stdout)

    def test_the_headline_has_no_folder_of_a_side(self):
        self.fake_python()
        self.sides(SLOW, QUICK)
        for side, samples in (("base", 9000), ("head", 100)):
            stacks = {**STEADY, f"main (app.py:1);digest (/tmp/x/{side}/sum.py:4)": samples}
            self.write(f"{side}/profile.txt", folded(stacks))
        self.assertRegex(self.compare(0, *FOLDERS, command=("python3", "job"))["summary"],
                         r"^Improved.*`digest` \(`sum.py:4`\)")

    def test_profiling_can_be_left_out(self):
        self.fake_python()
        self.sides(QUICK, SLOW)
        self.write("base/profile.txt", folded(STEADY))
        self.write("head/profile.txt", folded({**STEADY, "main (app.py:1);digest (app.py:4)": 9000}))
        report = self.compare(1, *FOLDERS, "--no-profile", command=("python3", "job"))
        self.assertEqual((report["verdict"], report["findings"][0]["blame"]), ("regressed", None))

    def test_every_output_works_with_no_profile(self):
        self.sides(QUICK, SLOW)
        for output in ("text", "html", "sarif", "github", "junit"):
            with self.subTest(output):
                self.assertIn("went from", self.text("compare", *FOLDERS, f"--output={output}", "--", "sh", "job",
                                                     status=1))

    def test_a_regression_can_be_accepted(self):
        self.sides(QUICK, SLOW)
        self.compare(0, *FOLDERS, "--accept-all")
        self.assertIn("regression-", (self.folder / ".flamelint.json").read_text())

    def test_running_out_of_time_is_inconclusive(self):
        self.sides(QUICK, f"{LINGER}; wait\n")
        report = self.compare(0, *FOLDERS, "--max-time=200ms")
        self.assertEqual((report["verdict"], report["measured"]["pairs"]), ("inconclusive", 0))
        self.assertIn("the head was still running", report["summary"])
        self.compare(1, *FOLDERS, "--max-time=1ms", "--fail-on=inconclusive")

    def test_a_base_that_ran_the_head_s_code_is_refused(self):
        self.fake_python()
        self.sides(QUICK, QUICK)
        for side in ("base", "head"):
            self.write(f"{side}/app.py", f"# {side}\n")
            self.write(f"{side}/profile.txt", f"main ({self.folder}/head/app.py:1) 1000\n")
        self.assert_refused(["compare", *FOLDERS, ANYTHING, "--", "python3", "job"], "ran the head's app.py")

    def test_an_absolute_path_into_the_head_is_the_base_s_own_there(self):
        self.sides(QUICK, SLOW)
        self.compare(1, *FOLDERS, command=("sh", str(self.folder / "head/job")))


class Turns(CompareTest):
    EXCLUSIVE = 'mkdir "$TEST_FOLDER/port" || exit 1; sleep 0.1; rmdir "$TEST_FOLDER/port"\n'

    def assert_in_turns(self, reason, *options, **more):
        report = self.compare(0, *FOLDERS, ANYTHING, *options, **more)
        self.assertEqual((report["verdict"], report["measured"]["in_turns"]), ("unchanged", True))
        self.assertIn(reason, " ".join(report["notes"]))

    def test_when_asked(self):
        self.sides(self.EXCLUSIVE, self.EXCLUSIVE)
        self.assert_in_turns("asked for", "--in-turns")

    @on_linux
    def test_when_the_sides_cannot_run_at_once(self):
        self.sides(self.EXCLUSIVE, self.EXCLUSIVE)
        self.assert_in_turns("failed beside the other")
        self.assert_in_turns("failed beside the other", "--together")

    @on_linux
    def test_when_several_threads_are_busy(self):
        busy = "for _ in 1 2 3; do (while :; do :; done) & done; sleep 0.15\n"
        self.sides(busy, busy)
        self.assert_in_turns("several threads busy")
        self.assert_in_turns("give `--together`")
        self.assertFalse(self.compare(0, *FOLDERS, ANYTHING, "--together")["measured"]["in_turns"])

    @on_linux
    def test_when_the_head_has_lost_a_parallel_part(self):
        spin = "(while :; do :; done) &\n"
        self.sides(f"{spin}{spin}sleep 0.25; kill $!; sleep 0.3\n", f"{spin}sleep 0.4\n")
        self.assert_in_turns("the base keeps")


class Failures(CompareTest):
    def test_a_side_that_fails_is_named_with_its_last_words(self):
        for side, jobs in (("base", ("echo oops; exit 3", QUICK)), ("head", (QUICK, "echo oops; kill -9 $$"))):
            self.sides(*jobs)
            done = self.run_raw("compare", *FOLDERS, "--", "sh", "job")
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertRegex(done.stderr.decode(), rf"oops\n.*in the {side} .*(status 3|signal 9)")

    def test_a_benchmark_that_runs_for_a_fixed_time_is_refused(self):
        self.write("bin/go", "#!/bin/sh\nexit 3\n").chmod(0o755)
        start = ["compare", f"--base-dir={self.folder}", "--", self.folder / "bin/go", "test"]
        for words in (["-bench=."], ["-bench", "Parse", "-benchtime", "2s"], ["-test.bench=x", "-benchmem"]):
            with self.subTest(words):
                self.assert_refused([*start, *words], "-benchtime 1000x")
        for words in (["-bench=.", "-benchtime=50x"], ["-benchtime", "50x", "-bench", "."], ["./bench"]):
            with self.subTest(words):
                self.assertIn(b"exited with status 3", self.run_raw(*start, *words).stderr)

    def test_bad_usage(self):
        self.require_git()
        self.sides(QUICK, QUICK)
        for arguments, cause in ((FOLDERS, "needs a command"), (["--", "sh"], "needs a base"),
                                 (["--against=main", *FOLDERS, "--", "sh"], "leave out"),
                                 ([*FOLDERS, "--in-turns", "--together", "--", "sh"], "opposites"),
                                 ([*FOLDERS, "-o", "absent/report", "--prepare=exit 4", "--", "sh"], "cannot write"),
                                 ([*FOLDERS, "sh", "-c", ":"], 'an option of "sh"'),
                                 (["--base-dir=absent", "--", "sh"], "absent"),
                                 (["--against=main", "--", "sh"], "git checkout"),
                                 ([*FOLDERS, "--prepare=exit 4", "--", "sh"], "--prepare exited with status 4"),
                                 ([*FOLDERS, "--", "absent"], "could not be started")):
            with self.subTest(arguments):
                self.assert_refused(["compare", *arguments], cause)


class Git(CompareTest):
    def setUp(self):
        super().setUp()
        self.repository = self.folder / "repository"
        self.write("repository/app/source", QUICK)
        self.write("repository/app/job", ". ./source\n")
        self.git("init", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.write("repository/app/source", SLOW)

    def git(self, *arguments):
        self.require_git()
        subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments],
                       cwd=self.repository, env=self.environment(), capture_output=True, check=True)

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.repository.rglob("*")}

    def test_it_runs_in_the_same_subfolder_and_writes_nothing_to_the_repository(self):
        before = self.snapshot()
        self.assertEqual(self.compare(1, "--against=main", cwd=self.repository / "app")["verdict"], "regressed")
        self.assertEqual(self.snapshot(), before)

    def test_only_a_ref_or_a_folder_is_quoted_as_code(self):
        for sides, expected in ((["--against=main"], r"Base: `main`\..*\n- Head: this checkout\."),
                                (["--base-dir=../app"], r"Base: `\.\./app`\..*\n- Head: `\.`\.")):
            report = self.text("compare", *sides, ANYTHING, "--no-profile", "--", "sh", "-c", "sleep 0.02",
                               cwd=self.repository / "app")
            self.assertRegex(report, expected)

    def test_each_side_is_prepared_once_and_can_ask_git(self):
        self.compare(1, "--against=main", '--prepare=cp source built; git log --format=%s >>"$TEST_FOLDER/log"',
                     command=("sh", "built"), cwd=self.repository / "app")
        self.assertEqual((self.folder / "log").read_text(), "Start\nStart\n")

    def test_a_benchmark_that_the_change_adds_is_lent_to_the_base_but_a_built_file_is_not(self):
        self.write("repository/bench/new", ". app/source\n")
        done = self.run_raw("compare", "--against=main", "--", "sh", "bench/new", cwd=self.repository)
        self.assertRegex(done.stderr.decode(), r'in the base \(main\).*"git add bench/new".*--prepare')
        self.git("add", "bench")
        report = self.compare(1, "--against=main", command=("sh", "bench/new"), cwd=self.repository)
        self.assertIn("ran the head's", " ".join(report["notes"]))

    def test_an_unknown_ref_is_refused(self):
        self.assert_refused(["compare", "--against=absent", "--", "sh"], "git fetch", cwd=self.repository)

    def test_no_signal_leaves_anything_behind(self):
        before = self.snapshot()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            with self.subTest(number):
                process = self.start("compare", "--against=main", "--", "sh", "-c", f"{LINGER}; wait",
                                     cwd=self.repository)
                process.send_signal(number)
                self.assertEqual((process.communicate()[0], process.returncode), ("", -number))
                self.tearDown()
        self.assertEqual(self.snapshot(), before)
