"""Which folder a Go import means, and which files are built for Linux on amd64."""

import re
from collections.abc import Iterable
from functools import lru_cache
from posixpath import basename

from m1nd_lab.languages.conditions import truth_of
from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, Platform, folder_of, offered_by_siblings

_SYSTEMS = (
    "aix android darwin dragonfly freebsd hurd illumos ios js nacl netbsd openbsd plan9 solaris wasip1 windows zos"
)
_ARCHITECTURES = "386 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm"
_FOR_ANOTHER_PLATFORM = re.compile(rf"_({'|'.join(f'{_SYSTEMS} {_ARCHITECTURES}'.split())})(_amd64)?(_test)?\.go$")
_SET_TAGS = re.compile(r"linux|unix|amd64|gc|cgo|go1\.\d+")
_WELL_FORMED = re.compile(r"[!(]*[01]\)*(?:(?:&&|\|\|)[!(]*[01]\)*)*")
_CONSTRAINT = re.compile(r"^//go:build (.+)|^// \+build (.+)|^package\b", re.MULTILINE)


def place_namespace(path: str, package: str) -> str:
    """A package is its folder, apart from the tests that stand outside it."""
    return f"/{folder_of(path)}".replace(".", "%") + "test" * package.endswith("_test")


def platform_of(path: str) -> Platform:
    return Platform.OTHER if _FOR_ANOTHER_PLATFORM.search(path) else Platform.ANY


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    root, root_name = layout.root_of(importer)
    homes = _homes(layout.named("go.mod", importer), layout)
    homes.sort(key=lambda home: (-len(home[0]), not importer.startswith(home[1]), -len(home[1])))
    offered = _folders(module, _homes(offered_by_siblings("go.mod", importer, layout), layout))
    offered = [folder for folder in offered if layout.files_in(folder)]
    folders = _folders(module, homes)
    is_ours = bool(folders or offered)
    folders += offered if len(offered) == 1 else []
    folders += [f"{home}vendor/{module}/" for _, home in homes if importer.startswith(home)]
    if not homes and "." in module.partition("/")[0] and f"/{root_name}/" in f"{module}/":
        folders.append(root + f"{module}/".partition(f"/{root_name}/")[2])
    for folder in folders:
        files = [file for file in layout.files_in(folder) if file.endswith(".go") and not file.endswith("_test.go")]
        if files:
            chief = min(files, key=lambda file: (basename(file) != f"{package_name(module)}.go", not platform_of(file)))
            return FoundModule(chief, namespace=place_namespace(chief, ""))
    return "unknown" if is_ours else "outside"


def _homes(manifests: Iterable[str], layout: Layout) -> list[tuple[str, str]]:
    """Each module's path, and its folder."""
    return [(_module_path(layout.settings(file) or ""), folder_of(file)) for file in manifests]


def _folders(module: str, homes: list[tuple[str, str]]) -> list[str]:
    return [home + f"{module}/".removeprefix(f"{name}/") for name, home in homes if f"{module}/".startswith(f"{name}/")]


def package_name(module: str) -> str:
    """The name that a package has by convention."""
    last = re.sub(r"[./]v\d+$", "", module).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$", "", last).replace("-", "")


def is_built(content: str) -> bool:
    """Whether a file's build constraint holds with no custom tags. One that cannot be read is passed over."""
    found = _CONSTRAINT.search(content)
    if found is None or not (found[1] or found[2]):
        return True
    expression = found[1] or " || ".join(option.replace(",", " && ") for option in found[2].split())
    text = re.sub(r"[\w.]+", lambda tag: "1" if _SET_TAGS.fullmatch(tag[0]) else "0", expression[:2000])
    return not _WELL_FORMED.fullmatch("".join(text.split())) or truth_of(text) is not False


@lru_cache(maxsize=1024)
def _module_path(go_mod: str) -> str:
    found = re.search(r'^\s*module\s+"?([^\s"]+)', go_mod, re.MULTILINE)
    return found[1] if found else "?"
