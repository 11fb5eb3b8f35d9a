"""The pages that `make docs` writes must be those that are committed."""

import subprocess

from harness import BINARY, ROOT, CommandTest


class GeneratedDocs(CommandTest):
    def assert_fresh(self, page, text):
        if (ROOT / "docs" / page).read_text(encoding="utf-8") != text:
            self.fail(f"docs/{page} is stale; run `make docs`")

    def test_command_line(self):
        text = subprocess.check_output([BINARY.with_name("describe"), "markdown"], encoding="utf-8")
        self.assert_fresh("command-line.md", text)

    def test_analyzers(self):
        self.assert_fresh("analyzers.md", self.text("explain"))
