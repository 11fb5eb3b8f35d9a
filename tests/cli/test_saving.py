"""Files that flamelint writes: reports with -o, and the settings with --accept-all."""

import json
import os
import resource
import signal
import subprocess
import unittest

from harness import BINARY, CommandTest, folded

SOMEONE_ELSE = 12345


class Saving(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("hot", "main;parse 9500\nmain;draw 250\nmain;send 250\n")

    def start(self, *arguments, **options):
        process = subprocess.Popen([BINARY, *arguments], cwd=self.folder, env=self.environment(),
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        self.addCleanup(process.wait)
        return process

    def accepted(self, name=".flamelint.json"):
        return json.loads((self.folder / name).read_text()).get("accept", [])

    def test_markdown_in_a_file_named_for_another_output_is_pointed_out(self):
        for name in "html", "json", "sarif":
            self.assertIn(f"--output={name}", self.run_raw("hot", "-o", f"report.{name}").stderr.decode())
            self.assertTrue((self.folder / f"report.{name}").read_text().startswith("# flamelint"))
        for arguments in (["-o", "report.md"], ["-o", "report"], ["-o", "report.html", "--output=markdown"],
                          ["-o", "report.json", "--to=speedscope"]):
            done = self.run_raw(*(["convert"] if "--to=speedscope" in arguments else []), "hot", *arguments)
            self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_accepts_at_once_lose_nothing(self):
        names = [f"job_{letter}" for letter in "abcdef"]
        processes = [self.start("-", "--accept-all", stdin=subprocess.PIPE) for _ in names]
        for name, process in zip(names, processes):
            process.stdin.write(f"main;{name} 9000\nmain;rest 500\n".encode())
            process.stdin.flush()
        for process in processes:
            process.stdin.close()
        self.assertEqual([process.wait() for process in processes], [0] * len(names))
        self.assertEqual(len(self.accepted()), len(names))
        self.assertEqual(sorted(os.listdir(self.folder)), [".flamelint.json", "hot"])

    def test_accepting_nothing_still_leaves_settings_and_never_rewrites_them(self):
        self.write("flat", folded({f"main;step_{number}": 100 for number in range(50)}))
        for name, command in [("a.json", ["flat"]), ("b.json", ["diff", "flat", "flat"])]:
            self.text(*command, "--accept-all", f"--config={name}")
            self.assertEqual(self.accepted(name), [])
            self.text(*command, f"--config={name}")
        settings = self.write("a.json", '{ "version":1 }')
        self.text("flat", "--accept-all", "--config=a.json")
        self.assertEqual(settings.read_text(), '{ "version":1 }')

    def test_a_link_to_a_file_that_is_not_there_yet_stays_a_link(self):
        (self.folder / "team").mkdir()
        (self.folder / ".flamelint.json").symlink_to("team/current.json")
        (self.folder / "team/current.json").symlink_to("settings.json")
        self.text("hot", "--accept-all")
        self.assertTrue((self.folder / ".flamelint.json").is_symlink())
        self.assertEqual(len(self.accepted("team/settings.json")), 1)
        (self.folder / "loop").symlink_to("loop")
        self.assert_refused(["hot", "-o", "loop"], "loop: cannot write it")

    @unittest.skipUnless(os.geteuid() == 0, "only root can make someone else's file")
    def test_the_owner_and_permissions_stay(self):
        settings = self.write(".flamelint.json", {"version": 1})
        os.chown(settings, SOMEONE_ELSE, SOMEONE_ELSE)
        settings.chmod(0o640)
        self.text("hot", "--accept-all")
        status = settings.stat()
        self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777, len(self.accepted())),
                         (SOMEONE_ELSE, SOMEONE_ELSE, 0o640, 1))

    def test_a_read_only_file_is_left_alone(self):
        for name, arguments in [("report.md", ["-o", "report.md"]), (".flamelint.json", ["--accept-all"])]:
            path = self.write(name, "{}")
            path.chmod(0o444)
            self.assert_refused(["hot", *arguments], name, "read-only")
            self.assertEqual(path.read_text(), "{}")

    def test_a_write_past_the_size_limit_leaves_the_old_file_and_no_other(self):
        report = self.write("out/report.html", "old")
        process = self.start("hot", "--output=html", "-o", report,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertEqual((process.wait(), os.listdir(report.parent), report.read_text()), (2, ["report.html"], "old"))

    def test_a_signal_during_a_write_leaves_no_temporary_file(self):
        stem = ";".join(f"a_long_name_of_a_function_{depth}" for depth in range(200))
        self.write("deep", "".join(f"{stem};leaf_{number} 1\n" for number in range(2000)))
        out = self.folder / "out"
        out.mkdir()
        process = self.start("convert", "--to=folded", "deep", "-o", "out/all")
        while process.poll() is None and not any(name.startswith("all") for name in os.listdir(out)):
            continue
        process.send_signal(signal.SIGTERM)
        process.wait()
        self.assertEqual(os.listdir(out), ["all"])
        self.assertEqual((out / "all").stat().st_size, (self.folder / "deep").stat().st_size)
