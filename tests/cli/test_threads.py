"""Threads change nothing but the time taken. Where there is only one core, both sides of each test run on it."""

import gzip
import io
import json
import os
import random
import subprocess
import tarfile

from harness import BINARY, ROOT, CommandTest


def stacks(seed, lines, functions=40):
    """Folded text with that many lines, of about 60 bytes."""
    choose = random.Random(seed)
    return "".join(f"main;serve_request_number_{choose.randrange(5)};work_on_the_item_{choose.randrange(functions)} "
                   f"{choose.randrange(1, 99)}\n" for _ in range(lines)).encode()


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def vernier_thread(number, queries):
    """Thousands of stacks beneath `main`, and a third of the time in `work` and the thread's number."""
    rows = range(1, 5000)
    return {
        "name": f"worker {number}",
        "stringArray": ["main", "step", f"work{number}", "app.rb", "sql.active_record"],
        "funcTable": {"name": [0, 1, 2], "fileName": [3, 3, 3]},
        "frameTable": {"func": [0, *(1 + (row % 3 == 0) for row in rows)], "line": [1, *rows]},
        "stackTable": {"frame": [0, *rows], "prefix": [None, *(0 for _ in rows)]},
        "samples": {"stack": list(rows), "time": list(rows)},
        "markers": {"name": [4] * queries, "startTime": [1] * queries, "endTime": [2] * queries,
                    "data": [{"sql": "SELECT 1", "type_casted_binds": [query]} for query in range(queries)]},
    }


BROKEN = b'{"version":1.2,"mode":"cpu","missed_samples":0,"frames":{'


class Threads(CommandTest):
    def alike(self, *arguments, status=0):
        """Standard output and standard error, which must not depend on the threads."""
        alone = self.run_raw(*arguments, "--jobs=1")
        self.assertEqual(alone.returncode, status, alone.stderr)
        together = self.run_raw(*arguments)
        self.assertEqual((together.returncode, together.stderr, together.stdout), (status, alone.stderr, alone.stdout))
        return (alone.stdout + alone.stderr).decode(errors="replace")

    def write_fleet(self, folder, count=12):
        for number in range(count):
            self.write(f"{folder}/{number:02}.folded", stacks(f"{folder}{number}", 300 + 900 * (number % 3)))

    def test_every_way_of_reading_several_files(self):
        self.write_fleet("a")
        self.write_fleet("b/deeper")
        self.assertIn("work_on_the_item", self.alike("a", "b", "a/03.folded", "a", "--output=json"))
        self.alike("convert", "--to=pprof", "a", "b")
        self.alike("diff", "a", "b", "--output=json", "--threshold=90%")
        self.alike("trend", "a", "--output=json")

    def test_native_source_is_searched_in_two_halves(self):
        for number in range(80):
            self.write(f"source/unit{number}.c", f"int work_on_the_item_{number}(void)\n{{\n    return 0;\n}}\n")
        self.write("cpu", "_start;__libc_start_main;main;work_on_the_item_6 500\n_start;main;work_on_the_item_7 400\n")
        for number in (6, 7):
            self.assertIn(f"unit{number}.c", self.alike("show", f"item_{number}", "cpu", "--source-root=source"))

    def test_every_reader_beside_itself(self):
        """Each file comes twice in a row, so that ThreadSanitizer sees any state that a reader shares."""
        files = [path for path in sorted((ROOT / "testdata" / "small").iterdir()) for _ in range(2)]
        large_enough_for_threads = self.write("large", stacks(1, 5000))
        self.alike("top", *files, large_enough_for_threads, "--output=json")

    def test_files_that_are_broken_cut_short_packed_or_no_profile_among_many(self):
        self.write_fleet("fleet")
        self.write("fleet/02.broken.json", BROKEN)
        self.write("fleet/04.cut.gz", gzip.compress(stacks(1, 3000))[:-2000])
        self.write("fleet/05.tar.gz", gzip.compress(tar({"a": stacks(2, 100), "b": BROKEN})))
        self.write("fleet/06.twice.gz", gzip.compress(gzip.compress(stacks(3, 100))))
        self.write("fleet/07.notes", "Nothing to see here.\n")
        self.write("fleet/08.empty", "")
        (self.folder / "fleet/09.link").symlink_to("00.folded")
        (self.folder / "fleet/10.lost").symlink_to("nowhere")
        report = self.alike("top", "fleet", "--output=json")
        for part in ("02.broken.json", "cut short", "05.tar.gz/b", "07.notes", "08.empty", "09.link", "10.lost"):
            self.assertIn(part, report)

    def test_the_first_fault_among_arguments_is_the_one_reported(self):
        self.write_fleet("fleet")
        self.write("late.json", BROKEN + b" " * 2_000_000)
        self.write("soon.json", BROKEN)
        self.assertIn("late.json:", self.alike("fleet", "late.json", "soon.json", "missing", status=2))
        self.assertIn("late.json:", self.alike("diff", "late.json", "soon.json", status=2))
        self.assertIn("soon.json:", self.alike("diff", "fleet", "soon.json", status=2))

    def test_an_input_that_was_read_early_is_not_overwritten(self):
        self.write_fleet("fleet")
        self.assertIn("one of the inputs", self.alike("fleet", "-o", "fleet/01.folded", status=2))

    def test_the_memory_limit_is_passed_at_the_same_file(self):
        for number in range(8):
            self.write(f"fleet/{number}.folded", "".join(f"main;f{number}_{i} 1\n" for i in range(8000)))
        self.write("fleet/5.large.folded", "".join(f"main;g{i} 1\n" for i in range(40000)))
        refusals = {self.alike("top", "fleet", f"--max-memory={size}M", status=2) for size in (2, 5, 11)}
        self.assertGreater(len({refusal.split(":")[1] for refusal in refusals}), 1)
        for refusal in refusals:
            self.assertIn("memory limit", refusal)
        # The large file is past its share of this on another thread, and within it in its turn.
        self.alike("top", "fleet", "--max-memory=40M")

    def test_a_large_file_whole_cut_short_and_damaged(self):
        text = stacks(1, 2000) * 60
        packed = gzip.compress(text, 1)
        self.write("plain", text)
        self.write("whole.gz", packed)
        self.write("cut.gz", packed[:-9000])
        self.write("damaged.tar.gz", gzip.compress(tar({"a": text[:3_000_000], "b": text}), 1)[:-9000] + b"\xff" * 99)
        self.alike("diff", "plain", "whole.gz")
        self.assertIn("cut short", self.alike("top", "cut.gz"))
        self.assertIn("incomplete", self.alike("top", "damaged.tar.gz"))

    def test_a_large_tree_is_built_and_diagnosed_alike(self):
        choose = random.Random(2)
        paths = [[choose.choice(("shop.Cart.add", "shop.Cart.total", "org.hibernate.Loader.load")) for _ in range(40)]
                 for _ in range(8000)]
        self.write("folded", "".join(f"{';'.join(path)} 1\n" for path in paths))
        self.write("perf", "".join(f"java 7 {number}.000000: 1000 cpu-clock:\n" +
                                   "".join(f"\t 4f {name} (/tmp/perf-7.map)\n" for name in path) + "\n"
                                   for number, path in enumerate(paths)))
        self.text("convert", "--to=pprof", "folded", "-o", "pprof")
        for name in ("folded", "perf", "pprof"):
            with self.subTest(name):
                self.assertIn("shop.Cart.total", self.alike(name, "--output=json"))

    def test_vernier_threads_are_added_while_the_next_is_read(self):
        meta = {"product": "Ruby/Vernier", "preprocessedProfileVersion": 48}
        threads = [vernier_thread(number, queries) for number, queries in enumerate((10, 20_000, 0))]
        reports = []
        for document in ({"meta": meta, "threads": threads}, {"threads": threads, "meta": meta}):
            self.write("profile", json.dumps(document))
            reports.append(self.alike("profile", "--output=markdown") + self.alike("top", "profile"))
        self.assertEqual(*reports)
        for part in ("work0", "work1", "work2", "20,010 queries"):
            self.assertIn(part, reports[0])

    def test_a_refusal_does_not_wait_for_a_pipe_that_has_stalled(self):
        self.write_fleet("fleet")
        noise = random.Random(1).randbytes(1_500_000).hex().encode()
        refused = BROKEN + b'"1":{"name":"' + noise + b'"},] ' + noise[:400_000]
        for content in (refused, gzip.compress(refused, 1)[:-100]):
            with subprocess.Popen([BINARY, "-", "fleet"], cwd=self.folder, env=self.environment(), bufsize=0,
                                  stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
                try:
                    os.write(child.stdin.fileno(), content)
                except BrokenPipeError:
                    pass
                self.assertEqual(child.wait(timeout=60), 2)
                self.assertIn(b"flamelint: -: ", child.stderr.read())
