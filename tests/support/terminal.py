"""The examples of a docs page, and a terminal that runs them as a reader would type them."""

import re
import shlex
import subprocess
from dataclasses import dataclass

from support.forks import run_python
from support.programs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@dataclass
class Example:
    """A command or a Python program, and the output that the page shows for it."""

    text: str
    is_python: bool = False
    shown: str = ""


def examples(page):
    for language, block in FENCED.findall(page.read_text()):
        block = block.replace("\\\n", " ")
        if language == "python":
            yield Example(block, is_python=True)
        elif language == "sh" or (not language and block.startswith("topiccrawl ")):
            yield from (Example(line) for line in block.splitlines() if shlex.split(line, comments=True))
        elif language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                line, _, shown = step.partition("\n")
                yield Example(line, shown=shown)


def product_words(line):
    """The arguments that a line gives to `topiccrawl` or `scrapy`, and the shell's part after them."""
    found = re.match(r"(?:topiccrawl|scrapy(?= crawl)) (.*?)( [>|&].*)?$", re.sub(r"\s+# .*", "", line))
    return (shlex.split(found[1]), found[2] or "") if found else ([], line)


class Terminal:
    def __init__(self, folder, variables):
        self.folder, self.variables = folder, dict(variables)

    def run(self, example):
        """What the example prints. It must succeed."""
        if example.is_python:
            saved_as = re.match(r"# (\w+\.py)", example.text)
            program = self.folder / (saved_as[1] if saved_as else "example.py")
            program.write_text(example.text)
            return "".join(self._python(example, program))
        if example.text.startswith("export "):
            self.variables.update(word.split("=", 1) for word in shlex.split(example.text, comments=True)[1:])
            return ""
        words, shell_part = product_words(example.text)
        if not words:
            return self._shell(shell_part, "")
        if words[0] in ("crawl", "expand", "refresh"):
            words += ["-s", "DOWNLOAD_DELAY=0"]
        messages, output = self._python(example, "-m", "topiccrawl", *words)
        return messages + (self._shell(f"cat {shell_part}", output) if shell_part else output)

    def _shell(self, line, given):
        options = {"cwd": self.folder, "env": self.variables, "text": True}
        return subprocess.check_output(["bash", "-c", line], input=given, **options)

    def _python(self, example, *arguments):
        done = run_python(arguments, self.folder, self.variables, timeout=300)
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{example.text}\n{done.stderr}"
        return done.stderr, done.stdout
