"""Read a page of the manual into its fenced blocks. docs/contributing.md has the conventions."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


class Block(NamedTuple):
    line: int
    language: str
    title: str | None  # the file that it is
    remark: str  # the comment just before it, such as `slow`
    text: str


class Command(NamedTuple):
    text: str
    status: int
    shown: list[str]  # the lines of output under it


def blocks(text):
    remark = ""
    for token in MarkdownIt().parse(text):
        if token.type == "fence":
            title = re.search(r'title="(.+?)"', token.info)
            language = token.info.partition(" ")[0]
            yield Block(token.map[0] + 1, language, title and title[1], remark, token.content)
        comment = token.type == "html_block" and re.fullmatch(r"<!-- (.*) -->\s*", token.content)
        remark = comment[1] if comment else ""


def commands(console):
    """Each `$` line of a console block, with its continuation lines."""
    for text, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", console, re.M):
        status = re.search(r"# exits with (\d+)$", text)
        yield Command(text, int(status[1]) if status else 0, shown.splitlines())


def first_missing(shown, output):
    """The first line that is shown and not printed in its turn. `...` stands for anything."""
    printed = iter(" ".join(line.split()) for line in output.splitlines())
    for line in filter(str.strip, shown):
        parts = (re.escape(" ".join(part.split())) for part in line.split("..."))
        pattern = re.compile(".*".join(parts))
        if line.strip() != "..." and not any(pattern.fullmatch(each) for each in printed):
            return line
    return None


def anchors(text):
    """The fragments that GitHub gives a page's headings."""
    tokens = MarkdownIt().parse(text)
    titles = [tokens[i + 1].content for i, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(text):
    for token in MarkdownIt().enable("table").parse(text):
        for child in token.children or ():
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield target
