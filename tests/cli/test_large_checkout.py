"""A checkout that is too large to walk, or to read whole: git's index lists it, and names say which files to read."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import CommandTest

PYTHON = "def total(items):\n    return sum(items)\n"
# The second is so long that version 4 of the index needs two bytes to drop it.
DEEP = ["z/a/b/tracked.py", f"z/{'l' * 150}/b/long.py", "z/m/b/after.py"]
NATIVE = {"z/a/b/ledger.c": "ledger_total", "z/a/b/price_list.cc": "PriceList::find", "z/a/b/misc.c": "tax_rate"}


class LargeCheckout(CommandTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name)
        files = {f"filler{number}.c": "" for number in range(5100)}
        files.update(dict.fromkeys([*DEEP, "z/vendor/b/vendored.py", "z/.hidden/b/hidden.py"], PYTHON))
        files.update({path: f"int {name}(int n)\n{{\n    return n;\n}}\n" for path, name in NATIVE.items()})
        files.update(dict.fromkeys(["z/a/b/untracked.py", "top.py", "z/module/b/inner.py"], PYTHON))
        for name, text in files.items():
            (cls.root / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.root / name).write_text(text)

    def git(self, *arguments):
        self.require_git()
        environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        subprocess.run(["git", *arguments], cwd=self.root, env=environment, check=True, capture_output=True)

    def track(self, *options):
        self.git("init", *options)
        self.addCleanup(shutil.rmtree, self.root / ".git")
        self.git("add", *DEEP, "z/vendor", "z/.hidden")
        self.git("add", "--intent-to-add", *NATIVE)

    def found(self, frame):
        self.write("cpu", f"main;{frame} 500\n")
        source = self.json("show", frame.split()[0], "cpu", f"--source-root={self.root}").get("source")
        return source and source["file"]

    def finds(self, *names):
        return [name for name in names if self.found(f"total ({name}.py:2)")]

    def test_the_index_gives_what_is_tracked_and_the_walk_what_is_shallow(self):
        self.track()
        self.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},z/module")
        for version in ("3", "4"):
            self.git("update-index", "--index-version", version)
            self.assertEqual(self.finds("tracked", "long", "after", "inner", "top", "untracked", "vendored", "hidden"),
                             ["tracked", "long", "after", "inner", "top"])
        self.assertEqual(self.found("total (/srv/z/a/b/untracked.py:2)"), "z/a/b/untracked.py")

    def test_an_index_is_followed_from_a_worktree(self):
        self.track()
        shutil.move(self.root / ".git", self.folder / "elsewhere")
        (self.root / ".git").write_text(f"gitdir: {os.path.relpath(self.folder / 'elsewhere', self.root)}\n")
        found = self.finds("tracked", "untracked")
        (self.root / ".git").unlink()
        (self.root / ".git").mkdir()
        self.assertEqual(found, ["tracked"])

    def test_without_a_usable_index_it_is_walked(self):
        self.assertEqual(self.finds("untracked"), ["untracked"])
        self.track()
        index = self.root / ".git/index"
        whole = index.read_bytes()
        for content in (b"", whole[:12], whole[:100], whole[:7] + b"\x09" + whole[8:], whole[:12] + b"\xff" * 9000):
            index.write_bytes(content)
            self.assertEqual(self.finds("untracked"), ["untracked"])
        index.write_bytes(whole)
        self.git("update-index", "--split-index")
        self.git("add", "top.py")
        self.assertEqual(self.finds("untracked"), ["untracked"])

    def test_an_index_of_longer_hashes_is_not_misread(self):
        self.track("--object-format=sha256")
        self.assertEqual(self.finds("tracked", "untracked"), ["tracked", "untracked"])

    def test_deep_native_code_is_read_only_if_its_file_is_named_after_it(self):
        self.assertEqual([self.found(name) for name in NATIVE.values()], [*list(NATIVE)[:2], None])

    def test_a_tracked_file_that_became_a_pipe_or_a_link_is_not_read(self):
        self.track()
        path = self.root / "z/a/b/ledger.c"
        text = path.read_text()
        for replace in (lambda: os.mkfifo(path), lambda: path.symlink_to(self.write("outside.c", text))):
            path.unlink()
            replace()
            found = self.found("ledger_total")
            path.unlink()
            path.write_text(text)
            self.assertIsNone(found)


class TrackedFirst(CommandTest):
    """Untracked files are looked through only for what the tracked ones do not answer."""

    def setUp(self):
        super().setUp()
        self.require_git()
        self.root = self.folder / "checkout"

    def put(self, name, text, is_tracked):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        for arguments in (["init"], ["add", name]) if is_tracked else ():
            subprocess.run(["git", *arguments], cwd=self.root, env=environment, check=True, capture_output=True)

    found = LargeCheckout.found

    def test_a_copy_that_a_build_made_does_not_hide_the_original(self):
        native = "int tax(int n)\n{\n    return n;\n}\n"
        for folder in ("src", "build"):
            self.put(f"{folder}/shop/cart.py", PYTHON, folder == "src")
            self.put(f"{folder}/rates.c", native, folder == "src")
        self.assertEqual(self.found("total (shop/cart.py:2)"), "src/shop/cart.py")
        self.assertEqual(self.found("tax"), "src/rates.c")

    def test_a_new_file_is_found_and_beats_a_tracked_namesake_in_another_folder(self):
        self.put("src/admin/cart.py", PYTHON, True)
        self.put("src/shop/cart.py", PYTHON, False)
        self.put("src/rates.c", "int tax(int n)\n{\n    return n;\n}\n", False)
        self.assertEqual(self.found("total (shop/cart.py:2)"), "src/shop/cart.py")
        self.assertEqual(self.found("tax"), "src/rates.c")

    def test_a_large_build_folder_is_left_early_and_hides_no_new_file(self):
        self.put("src/a/b/old.py", PYTHON, True)
        for name in ("src/a/b/new.py", "build/made.py", "build/gen/deep.py"):
            self.put(name, PYTHON, False)
        for number in range(5100):
            (self.root / f"build/{number}.o").touch()
        self.assertEqual([self.found(f"total ({name}.py:2)") for name in ("new", "made", "deep")],
                         ["src/a/b/new.py", "build/made.py", None])

    def test_a_file_that_was_moved_without_git_is_found_where_it_is_now(self):
        self.put("old/shop/cart.py", PYTHON, True)
        (self.root / "old").rename(self.root / "new")
        self.assertEqual(self.found("total (shop/cart.py:2)"), "new/shop/cart.py")

    def test_native_code_is_found_in_either_half_of_many_files(self):
        for number in range(60):
            self.put(f"src/unit{number}.c", f"static int\nstep{number}_of (int n)\r\n{{\n    return n;\n}}\n", False)
        self.assertEqual([self.found(f"step{number}_of") for number in (10, 11)], ["src/unit10.c", "src/unit11.c"])
