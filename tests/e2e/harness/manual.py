"""Taking the manual apart: its pages, their blocks and links, and the program's --help."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache

from harness.sluice import BINARY
from localkafka import ROOT

GUIDES = sorted(f"docs/guide/{page.name}" for page in (ROOT / "docs/guide").glob("*.md"))
REFERENCE = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
PAGES = REFERENCE + GUIDES
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


@dataclass
class Command:
    text: str
    # What a `console` block shows after it.
    shown: str | None = None


def text(page):
    return (ROOT / page).read_text()


def prose(page):
    return FENCE.sub("", text(page))


def blocks(page, *languages):
    """The (language, body) of each fenced block in one of these languages."""
    return [block for block in FENCE.findall(text(page)) if block[0] in languages]


def commands(language, body):
    """A command goes on in the next line after a backslash or a pipe."""
    found = []
    for line in re.findall(r"(?:.*[\\|]\n)*.+", body):
        if language == "sh":
            found.append(Command(line))
        elif line.startswith("$ "):
            found.append(Command(line[2:], ""))
        else:
            found[-1].shown += line + "\n"
    return found


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from the headings."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@cache
def helps(*words):
    """{command: its --help} for these words and all below them. The program itself is ""."""
    run = subprocess.run([BINARY, *words, "--help"], capture_output=True, text=True, check=True)
    found = {" ".join(words): run.stdout}
    listed = run.stdout.partition("SUBCOMMANDS:")[2].partition("Examples:")[0]
    for member in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        found |= helps(*words, member)
    return found


def flags(help_text):
    """The long flags that a --help declares."""
    return set(re.findall(r"^ {2}(?:-\w,)? +(--[a-z-]+)", help_text, re.MULTILINE))


def examples(help_text):
    return commands("sh", re.sub(r"(?m)^ +", "", help_text.partition("Examples:\n")[2]))
