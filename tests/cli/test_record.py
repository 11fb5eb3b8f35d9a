"""flamelint record."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
import subprocess
import threading
import unittest

from harness import ROOT, folded
from running import LINGER, RunningTest

HOT = folded({"main (app.py:1);total (app.py:7)": 900, "main (app.py:1);load (app.py:3)": 100})
PROFILERS = {"node": "--require", "java": "StartFlightRecording", "go": "-exec"}
on_linux = unittest.skipUnless(sys.platform == "linux", "needs perf's system")

# Like the real one, it kills its child when Python's first step is over. Attached again, it finds the second.
IMPATIENT_PY_SPY = """#!/bin/sh
while [ "$1" != --output ]; do shift; done
out=$2
if [ "$3" = --pid ]; then
    [ -e attached ] && echo "Samples: 0 Errors: 0" && echo "{}" >"$out" && exit
    echo "main (app.py:1);second (app.py:9) 500" >"$out"
    : >attached
    exit
fi
shift 3
rm -f first-step attached
"$@" &
until [ -e first-step ]; do sleep 0.01; done
kill -KILL $!
cp profile.txt "$out"
"""

# Like the real one, it soon gives up on a process that is not Ruby. It finds samples on its second and third try.
IMPATIENT_RBSPY = """#!/bin/sh
while [ "$1" != --raw-file ]; do shift; done
[ "$7" = --pid ] || exit 1
echo >>tries
case $(($(wc -l <tries))) in
2 | 3) cp profile.txt "$2" && echo "100.00 100.00 total" >"$6" ;;
*) echo "{}" >"$2" && echo "% self" >"$6" && printf 'Wrote raw data\\nno Ruby\\n' >&2 ;;
esac
[ "$(($(wc -l <tries)))" -lt 3 ] || : >enough
"""


class Record(RunningTest):
    def setUp(self):
        super().setUp()
        self.fake_python()
        self.write("profile.txt", HOT)

    def test_it_reports_and_the_command_s_output_goes_to_standard_error(self):
        done = self.run_raw("record", "--output=json", "--", "python3", "-c", "cat", stdin=b"hello\n")
        report = json.loads(done.stdout)
        self.assertEqual((done.returncode, done.stderr), (0, b"hello\n"))
        self.assertEqual((report["findings"][0]["blame"]["function"], report["profile"]["kind"]), ("total", "wall"))
        self.assertEqual(report["findings"][0]["verify"], "flamelint record -- python3 -c cat")

    def test_a_report_is_named_by_the_whole_command(self):
        self.write("jobs/nightly", ":\n")
        for output, title in (("markdown", "# flamelint: `{}`"), ("text", "{}"), ("html", '"file":"{}"'),
                              ("junit", '<testsuite name="{}"')):
            with self.subTest(output):
                self.assertIn(title.format("python3 jobs/nightly"),
                              self.text("record", f"--output={output}", "--", "python3", "jobs/nightly"))
        self.assertIn("from `python3 jobs/nightly 1` at size 1",
                      self.text("trend", "--sizes=1,2,4", "--", "python3", "jobs/nightly", "{size}"))

    def test_a_finding_s_id_is_given_once_whether_or_not_verify_has_it(self):
        command = ("--", "python3", "-c", ":")
        finding_id = self.json_of("record", *command)["findings"][0]["id"]
        for output in "markdown", "text":
            for saving in [], [f"--save=kept-{output}"]:
                self.assertEqual(self.text("record", f"--output={output}", *saving, *command).count(finding_id), 1)

    def test_a_saved_profile_is_what_verify_reads(self):
        finding = self.json_of("record", "--save=kept", "--", "python3", "-c", ":")["findings"][0]
        self.assertEqual((self.folder / "kept").read_text(), HOT)
        self.assertIn("total", self.text(*finding["verify"].split()[1:]))

    def json_of(self, *arguments, **options):
        return json.loads(self.text("--output=json", *arguments, **options))

    def test_the_profiles_of_several_processes_are_merged_and_saved_as_one(self):
        report = self.json_of("record", "--save=kept", "--", "python3", "-c",
                              'echo "main (app.py:1);other (app.py:9) 500" >"$FLAMELINT_OUT/2"')
        self.assertEqual((report["profile"]["total"], self.json("kept")["profile"]["total"]), (1500, 1500))
        self.assertNotIn("more file", self.text("record", "--", "python3", "-c", 'echo "a;b 500" >"$FLAMELINT_OUT/2"'))

    def test_the_gate_applies(self):
        self.text("record", "--fail-on=any", "--", "python3", "-c", ":", status=1)

    def test_a_command_that_fails_is_not_reported_on(self):
        self.assert_refused(["record", "--save=kept", "--", "python3", "-c", f"{LINGER}; exit 7"], "status 7")
        self.assertFalse((self.folder / "kept").exists())

    def test_a_command_outlives_a_profiler_that_stops_when_python_does(self):
        self.program("bin/py-spy", IMPATIENT_PY_SPY)
        job = ": >first-step; until [ -e attached ]; do sleep 0.01; done; echo done; exit $1"
        command = ["record", "--output=json", "--", "python3", "-c", job, "job"]
        done = self.run_raw(*command, "0", env={"PATH": self.path_as_root()})
        self.assertEqual((done.returncode, done.stderr), (0, b"done\n"))
        self.assertEqual(json.loads(done.stdout)["profile"]["total"], 1500)
        self.assertIn(b"status 7", self.run_raw(*command, "7", env={"PATH": self.path_as_root()}).stderr)

    def test_a_profiler_that_may_not_attach_again_says_what_is_missing(self):
        self.program("bin/py-spy", IMPATIENT_PY_SPY.replace(
            '    [ -e attached ] &&', '    echo "Error: Permission denied" >&2; : >attached; exit 1\n    :'))
        job = ": >first-step; until [ -e attached ]; do sleep 0.01; done"
        done = self.run_raw("record", "--", "python3", "-c", job, env={"PATH": self.path_as_root()})
        self.assertEqual(done.stderr, b"flamelint: the rest of the command is not recorded, since py-spy may not "
                                      b"attach to it; try sudo\n")

    def test_a_profiler_that_finds_no_python_says_so_without_its_backtrace(self):
        self.program("bin/py-spy", '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; "$@"\n'
                                   'echo "Error: no Python" >&2; echo "0: <unknown>" >&2; exit 1\n')
        self.assertRegex(self.run_raw("record", "--", "python3", "-c", ":").stderr.decode(),
                         r"\AError: no Python\nflamelint: py-spy recorded nothing")

    def test_a_command_outlives_a_profiler_that_gives_up_on_what_is_not_ruby(self):
        self.program("bin/rbspy", IMPATIENT_RBSPY)
        job = "until [ -e enough ]; do sleep 0.01; done; cat; exit $1"
        command = ["record", "--output=json", "--profiler=rbspy", "--", "sh", "-c", job, "job"]
        done = self.run_raw(*command, "0", stdin=b"hello\n", env={"PATH": self.path_as_root()})
        self.assertEqual((done.returncode, done.stderr), (0, b"hello\n"))
        self.assertEqual(json.loads(done.stdout)["profile"]["total"], 2000)
        self.assertIn(b"status 7", self.run_raw(*command, "7", env={"PATH": self.path_as_root()}).stderr)

    def test_a_profiler_that_finds_no_ruby_says_so(self):
        self.program("bin/rbspy", IMPATIENT_RBSPY.replace("2 | 3)", "never)"))
        job = "until [ -e enough ]; do sleep 0.01; done"
        done = self.run_raw("record", "--profiler=rbspy", "--", "sh", "-c", job, env={"PATH": self.path_as_root()})
        self.assertRegex(done.stderr.decode(), r"\Ano Ruby\nflamelint: rbspy recorded nothing")

    def test_bad_usage_is_refused_before_anything_runs(self):
        for arguments, cause in (([], "needs a command"), (["--pid=1", "--", "python3"], "needs a command"),
                                 (["--", "absent"], "no such program"),
                                 (["--profiler=gprof", "--", "python3"], "py-spy"),
                                 (["--save=absent/kept", "--", "python3"], "cannot write"),
                                 (["-o", "absent/report", "--", "python3"], "cannot write"),
                                 (["python3", "-m", "app"], 'an option of "python3", write -- before'),
                                 (["--save=a", "-o", "a", "--", "python3"], "another file"),
                                 (["--pid=2147483647"], "no process")):
            with self.subTest(arguments):
                self.assert_refused(["record", *arguments], cause)
        self.assertFalse((self.folder / "py-spy.log").exists())

    def test_a_run_that_leaves_no_profile_is_an_error(self):
        (self.folder / "profile.txt").unlink()
        self.assert_refused(["record", "--", "python3", "-c", ":"], "recorded nothing")

    def test_an_unreadable_recording_is_named_by_its_command_and_not_by_temporary_files(self):
        self.write("profile.txt", "main 0\n")
        message = self.run_raw("record", "--", "python3", "-c", ":").stderr.decode()
        self.assertRegex(message, r'\Aflamelint: the recording of "python3 -c :": [^/]+\Z')

    def test_a_jvm_that_ends_first_is_still_reported_on(self):
        with subprocess.Popen(["sleep", "600"]) as jvm:
            threading.Thread(target=jvm.wait).start()
            self.program("bin/jcmd", f"""#!/bin/sh
                case $* in *JFR.start*dumponexit=true*) ;; *) exit 1 ;; esac
                cp profile.txt "$FLAMELINT_OUT" && kill {jvm.pid}""")
            try:
                self.assertIn("total", self.text("record", "--profiler=jfr", f"--pid={jvm.pid}", "--duration=10m"))
            finally:
                jvm.kill()

    def test_a_missing_profiler_gets_its_cure(self):
        self.program("bin/ruby", "#!/bin/sh\nexit 1\n")
        self.assert_refused(["record", "--", "ruby", "app.rb"], "gem install vernier")
        self.assert_refused(["record", "--", "sleep", "0"], "perf")

    def test_wrappers_and_scripts_are_seen_through(self):
        self.program("bin/pytest", "#!/bin/sh\n")
        self.program("tool", "#!/usr/bin/env python3\n")
        self.program("bench.sh", "#!/bin/sh\n# not with node\ncommand -v ruby\nexec python3 -c :\n")
        for command in (["pytest"], ["env", "A=1", "python3", "-c", ":"], ["sh", "-c", "cd . && python3 -c :"],
                        ["./tool"], ["./bench.sh"], ["sh", "bench.sh"]):
            with self.subTest(command):
                self.assertIn("total", self.text("record", "--", *command))

    def test_runtimes_with_their_own_profiler_are_told_through_the_environment(self):
        for name, sign in PROFILERS.items():
            with self.subTest(name):
                self.program(f"bin/{name}", '#!/bin/sh\necho "$NODE_OPTIONS $JAVA_TOOL_OPTIONS $GOFLAGS"\n'
                                            'cp profile.txt "$FLAMELINT_OUT"\n')
                done = self.run_raw("record", "--", name, "test", env={"NODE_OPTIONS": "--mine"})
                self.assertEqual(done.returncode, 0)
                self.assertRegex(done.stderr.decode(), f"(?=.*{sign}).*--mine")

    def fake_perf(self, script="cat profile.txt"):
        self.program("bin/perf", f'#!/bin/sh\ncase $1 in\nrecord) echo "$*" >perf.log ;;\nscript) {script} ;;\nesac\n')

    @on_linux
    def test_go_programs_are_unwound_by_frame_pointers(self):
        self.fake_perf()
        self.program("bin/go", "#!/bin/sh\n")
        # Each has an ELF note, with the sizes of its name and its text, its type and its name.
        for name, note in ("server", b"\4\0\0\0\n\0\0\0\4\0\0\0Go\0\0"), ("tool", b"\4\0\0\0\n\0\0\0\3\0\0\0GNU\0"):
            self.program(name, b"\x7fELF" + bytes(900) + note + b"Go")
        for command, unwinding in ((["./server"], "fp"), (["env", "A=1", "./server"], "fp"), (["go", "run", "."], "fp"),
                                   (["./tool"], "dwarf"), (["./tool", "./server"], "dwarf")):
            with self.subTest(command):
                self.assertIn("total", self.text("record", "--", *command))
                self.assertIn(f"--call-graph {unwinding} ", (self.folder / "perf.log").read_text())
        self.assert_refused(["compare", "--base-dir=.", "--", "./server", "-test.bench=."], "-test.benchtime 1000x")

    @on_linux
    def test_perf_s_trouble_with_lines_does_not_lose_the_recording(self):
        self.fake_perf("kill -PIPE $$; case $* in *srcline*) cat profile.txt ;; esac")
        self.assertIn("total", self.text("record", "--", "sleep", "0"))
        self.fake_perf("case $* in *srcline*) echo cut; exit 1 ;; esac; cat profile.txt")
        self.assertIn("total", self.text("record", "--", "sleep", "0"))

    def test_attaching(self):
        self.assertIn("total", self.text("record", "--profiler=py-spy", f"--pid={os.getpid()}", "--duration=1.5s",
                                         env={"PATH": self.path_as_root()}))
        self.assertIn(f"--pid {os.getpid()} --duration 2", (self.folder / "py-spy.log").read_text())
        self.assert_refused(["record", "--profiler=node", f"--pid={os.getpid()}"], "cannot attach")

    def path_as_root(self):
        self.program("root/id", "#!/bin/sh\necho 0\n")
        return f"{self.folder}/root:{self.folder}/bin"

    def test_ctrl_c_ends_the_recording_and_reports(self):
        self.program("bin/node", f'#!/bin/sh\ntrap \'cp profile.txt "$FLAMELINT_OUT"; exit 130\' INT\n{LINGER}; wait\n')
        process = self.start("record", "--", "node")
        process.send_signal(signal.SIGINT)
        self.assertIn("total", process.communicate()[0])
        self.assertEqual(process.returncode, 0)

    def test_sigterm_leaves_nothing(self):
        process = self.start("record", "--", "python3", "-c", f"{LINGER}; wait")
        process.terminate()
        self.assertEqual((process.communicate()[0], process.returncode), ("", -signal.SIGTERM))

    def test_every_profiler_that_is_offered_has_a_recipe_and_a_runtime(self):
        message = self.run_raw("record", "--profiler=none").stderr.decode()
        offered = re.search("one of: (.*)", message)[1].split(", ")
        runtimes = json.loads((ROOT / "cmd/recipes/runtimes.json").read_text())["runtimes"]
        self.assertEqual(offered, [name for runtime in runtimes for name in runtime["profilers"]])
        for name in offered:
            self.assertIn("run() {", (ROOT / f"cmd/recipes/{name}.sh").read_text())


class Sweep(RunningTest):
    # Writes a profile in which one function is quadratic in the size, and the rest are linear.
    JOB = """n=${1#--rows=}
for part in a b c d e f; do echo "main (app.py:1);$part (app.py:5) $((100 * n))"; done >profile.txt
echo "main (app.py:1);scan (app.py:9) $((100 * n * n))" >>profile.txt
"""

    def setUp(self):
        super().setUp()
        self.fake_python()
        self.write("job", self.JOB)

    def test_each_size_is_recorded(self):
        arguments = ["trend", "--sizes=2,4,8", "--", "python3", "job", "--rows={size}"]
        report = json.loads(self.text("--output=json", *arguments))
        finding = report["findings"][0]
        self.assertEqual((report["verdict"], finding["blame"]["function"]), ("growing", "scan"))
        self.assertEqual(shlex.split(finding["verify"]), ["flamelint", *arguments])

    def test_refusals(self):
        self.assert_refused(["trend", "--sizes=2,4,8", "--", "python3", "job"], "{size}")
        self.assert_refused(["trend", "--", "python3", "job", "{size}"], "--sizes")
        self.assert_refused(["trend", "--sizes=2,x", "--", "python3", "job", "{size}"], '"x"')
        self.assert_refused(["trend", "--profiler=node", "profile.txt"], "--profiler")
        self.assert_refused(["trend", "--sizes=2,4,8", "-o", "absent/report", "--", "python3", "job", "{size}"],
                            "cannot write")
        self.assertFalse((self.folder / "py-spy.log").exists())
        self.assert_refused(["trend", "--sizes=2,4,8", "--", "python3", "-c", "exit {size}"], "status 2")


class RealProfilers(RunningTest):
    def assert_recorded(self, function, *command):
        report = json.loads(self.text("record", "--save=kept", "--output=json", "--", *command))
        self.assertGreater(report["profile"]["total"], 0)
        self.assertIn(function, self.text("top", "kept", "--sort=total", "--limit=0"))

    def test_python_falls_back_on_cprofile(self):
        self.write("app.py", "def spin():\n    return sum(i * i for i in range(1000000))\n\n\nspin()\n")
        self.assert_recorded("spin", sys.executable, "app.py")

    @unittest.skipUnless(shutil.which("node"), "needs Node")
    def test_node(self):
        self.write("app.js", "function spin() { while (process.cpuUsage().user < 3e5); }\nspin();\n")
        self.assert_recorded("spin", shutil.which("node"), "app.js")
