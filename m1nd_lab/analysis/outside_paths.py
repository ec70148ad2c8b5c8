"""The paths that a file's text points to, where they may lie outside the project."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import Literal, NamedTuple
from urllib.parse import unquote

from m1nd_lab.analysis.code_text import code_lines

EvidenceType = Literal["manifest_dependency", "markdown_link", "path_literal"]

_MANIFEST = re.compile(
    r"(package|composer|[jt]sconfig[\w.-]*)\.json|(Cargo|pyproject)\.toml|go\.(mod|work)|requirements[\w.-]*\.(txt|in)"
    r"|Pipfile|Gemfile|pom\.xml|(settings|build)\.gradle(\.kts)?|.+\.(csproj|fsproj|sln)|CMakeLists\.txt|Package\.swift"
    r"|pnpm-workspace\.yaml|pubspec\.yaml|(docker-)?compose(\.[\w-]+)?\.ya?ml|.+\.code-workspace"
)
_UPWARDS = r"(?:\.[/\\])?\.\.(?:[/\\]+[^\s\"'`<>(),;\[\]]*)?"
# Only where systems keep files. Any other absolute path is far likelier to be the route of a URL.
_ON_A_DISK = r"(?:/(?:etc|usr|opt|var|srv|mnt|home|Users|Volumes)|~|[A-Z]:)[/\\][^\s\"'`<>(),;\[\]]+"
_IN_A_MANIFEST = re.compile(rf"(?:^|(?<=[\s\"'>=(:]))(?:file://)?({_UPWARDS}|{_ON_A_DISK})(?=[\s\"'<),\[]|$)")
_LINK = re.compile(r"(?:\]\(|^ {0,3}\[[^\]]+\]:)\s*(?:<([^>\n]+)>|([^\s)]+))")
_LITERAL = re.compile(rf"([\"'`])({_UPWARDS}|{_ON_A_DISK})\1")
_MAY_POINT = re.compile(r"\.\.[/\\\"'\s<]|[\"'`\s=:](?:/(?:etc|usr|opt|var|srv|mnt|home|Users|Volumes)/|~/|[A-Z]:\\)")
_ROUTING = re.compile(r"(?i)route|url|href|redirect|mapping|\.(get|post|put|patch|delete|head|use|all)\(")
_TEMPLATE = re.compile(r"[{}$%*]|/:")
_FENCE = re.compile(r"\s*(```|~~~)")
_LONGEST_LINE = 2000


class Pointer(NamedTuple):
    line: int
    written: str
    evidence_type: EvidenceType


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(basename(path)))


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdx"))


def pointers_in(path: str, content: str, language: str) -> Iterator[Pointer]:
    """Paths that lead upwards or start at a disk's root. Any file but a manifest or Markdown is taken as code."""
    if not _MAY_POINT.search(content):
        return
    is_fenced, lines = False, list(enumerate(content.split("\n"), 1))
    if not is_manifest(path) and not is_markdown(path):  # An example in a comment or a docstring points nowhere.
        may_hold = _LITERAL.search(content)
        with_code = {number for number, code in code_lines(lines, language) if code.strip()} if may_hold else ()
        lines = [(number, line) for number, line in lines if number in with_code]
    for number, line in lines:
        line = line[:_LONGEST_LINE]
        if is_manifest(path):
            found = () if line.lstrip().startswith(("#", "//", "<!--")) else _IN_A_MANIFEST.findall(line)
            yield from (Pointer(number, written, "manifest_dependency") for written in found)
        elif is_markdown(path):
            is_fenced ^= bool(_FENCE.match(line))
            links = () if is_fenced else _LINK.findall(re.sub(r"`[^`]*`", "", line))
            targets = (unquote(re.split("[#?]", angled or plain)[0]) for angled, plain in links)
            yield from (Pointer(number, to, "markdown_link") for to in targets if to.startswith(("../", "./../")))
        elif not _ROUTING.search(line):
            literals = (written for _, written in _LITERAL.findall(line) if written.strip("./\\"))
            yield from (Pointer(number, to, "path_literal") for to in literals if not _TEMPLATE.search(to))
