"""For tests of the subcommands that start programs. Nothing here depends on a profiler, or on the machine's speed."""

import os
import shutil
import signal
import subprocess
import time

from harness import BINARY, CommandTest

TOOLS = ["sh", "cat", "cp", "diff", "env", "id", "uname", "sleep", "mkdir", "rmdir", "rm", "mktemp", "head",
         "grep", "wc"]

# Runs the command, if there is one, and gives the file "profile.txt" as its recording.
PY_SPY = """#!/bin/sh
echo "$*" >>"$TEST_FOLDER/py-spy.log"
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    [ "$1" != --output ] || out=$2
    shift
done
[ $# = 0 ] || { shift; "$@"; }
[ ! -f profile.txt ] || cp profile.txt "$out"
"""

# Leaves a grandchild behind, and says so.
LINGER = 'sleep 600 & echo $! >>"$TEST_FOLDER/pids"'


def heed_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class RunningTest(CommandTest):
    """PATH holds only a few tools, and whatever the test adds. No test may leave a temporary file or a process."""

    def setUp(self):
        super().setUp()
        for name in ("bin", "tmp"):
            (self.folder / name).mkdir()
        for tool in TOOLS + (["git"] if shutil.which("git") else []):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def tearDown(self):
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        for pid in self.lingerers():
            self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def environment(self, **extra):
        own = {"PATH": str(self.folder / "bin"), "TMPDIR": str(self.folder / "tmp"), "TEST_FOLDER": str(self.folder)}
        return super().environment(**{**own, **extra})

    def program(self, name, text):
        self.write(name, text).chmod(0o755)

    def fake_python(self):
        """Its programs are shell scripts."""
        self.program("bin/python3", '#!/bin/sh\nexec sh "$@"\n')
        self.program("bin/py-spy", PY_SPY)

    def lingerers(self):
        path = self.folder / "pids"
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def start(self, *arguments, cwd=None):
        """Returns once the command has run LINGER."""
        before = self.lingerers()
        # A job in the background inherits signals that are ignored.
        process = subprocess.Popen([BINARY, *arguments], cwd=cwd or self.folder, env=self.environment(),
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed_signals)
        self.addCleanup(process.kill)
        self.wait_until(lambda: self.lingerers() != before)
        return process
