"""The shell commands that run given tests, as the project's own configuration has it. Nothing is run."""

import json
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.roots import Roots

_PYTEST_FILES = ("pytest.ini", "conftest.py")
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt", "requirements.txt")
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_TAKES_FILES = re.compile(r"(\w+=\S+ )*(jest|vitest( run)?|ava|mocha|node --test)( --?[\w-]+(=\S+)?)*")
_WHOLE_SUITES = {"swift": ("Package.swift", "swift test"), "scala": ("build.sbt", "sbt test")}


class Command(NamedTuple):
    """`basis` is the file that shows this to be the project's way. None means that it is a guess."""

    shell: str
    basis: str | None


class _Run(NamedTuple):
    folder: str
    words: tuple[str, ...]
    basis: str | None
    target: str | None = None  # None runs everything.
    option: str = ""  # What goes before each target; one that ends in `=` takes them all, joined by commas.


class Runners:
    def __init__(self, snapshot: Snapshot, roots: Roots, content: Callable[[str], str]) -> None:
        self._snapshot = snapshot
        self._roots = roots
        self._read = content

    def commands(self, tests: Sequence[str], changed: Sequence[str]) -> list[Command]:
        """Commands for these test files, from the first root. Changed code without any gets its whole suite."""
        runs = [self._run(path, is_test=True) for path in tests]
        covered = {self._language(path) for path, run in zip(tests, runs, strict=True) if run} - {"go", "rust"}
        runs += [self._run(path, is_test=False) for path in changed if self._language(path) not in covered]
        grouped: dict[_Run, list[str | None]] = defaultdict(list)
        for run in filter(None, runs):
            grouped[run._replace(target=None, basis=None)].append(run.target)
        bases = {run._replace(target=None, basis=None): run.basis for run in reversed(runs) if run}
        commands = [Command(self._shell(run, targets), bases[run]) for run, targets in grouped.items()]
        return [command for command in dict.fromkeys(commands) if command.shell.isprintable()]

    def _shell(self, run: _Run, given: Sequence[str | None]) -> str:
        targets = [] if None in given else [f"./{t}" if t.startswith("-") else t for t in dict.fromkeys(given) if t]
        if run.option.endswith("="):
            targets = [run.option + ",".join(targets)] * bool(targets)
        elif run.option:
            targets = [word for target in targets for word in (run.option, target)]
        folder = run.folder
        if self._roots.owner_of(folder).prefix:
            folder = str(self._roots.absolute(folder))
        command = shlex.join([*run.words, *targets])
        # In a subshell, so that the next command starts from the root again.
        return f"(cd {shlex.quote('./' * folder.startswith('-') + folder)} && {command})" if folder else command

    def _run(self, path: str, *, is_test: bool) -> _Run | None:
        language = self._language(path)
        finders = {
            "python": self._python, "go": self._go, "rust": self._rust, "javascript": self._node, "java": self._jvm,
            "kotlin": self._jvm, "scala": self._jvm, "ruby": self._ruby, "php": self._php, "csharp": self._dotnet,
        }  # fmt: skip
        run = finders[language](path, is_test) if language in finders else None
        if run is None and language in _WHOLE_SUITES and (found := self._nearest(path, _WHOLE_SUITES[language][0])):
            run = _Run(posixpath.dirname(found), tuple(_WHOLE_SUITES[language][1].split()), found)
        return run or (self._make(path) if self._snapshot.files[path].parsed else None)

    def _python(self, path: str, is_test: bool) -> _Run | None:
        for script in (*self._above(path, "runtests.py"), *self._above(path, "tests/runtests.py")):
            home = posixpath.dirname(script)
            # Django's own runner takes dotted labels from its folder. Other scripts of this name differ.
            if re.search(r"\bget_runner\b|\bDiscoverRunner\b", self._content(script)) and "labels" in self._content(
                script
            ):
                folder = posixpath.dirname(home) if posixpath.basename(home) == "tests" else home
                label = _dotted(path, home) if is_test and path.startswith(home) else None
                return _Run(folder, ("python", _below(script, folder)), script, label)
        settings = list(self._above(path, *_PYTHON_SETTINGS))
        basis = next((file for file in settings if "pytest" in self._content(file)), None)
        basis = basis or self._nearest(path, *_PYTEST_FILES)
        if not basis and (manage := self._nearest(path, "manage.py")):
            folder = posixpath.dirname(manage)
            return _Run(folder, ("python", "manage.py", "test"), manage, _dotted(path, folder) if is_test else None)
        if not basis and not is_test:
            return None
        project = self._nearest(path, "pytest.ini", *_PYTHON_SETTINGS[:3])
        folder = posixpath.dirname(project) if project else self._roots.owner_of(path).prefix.rstrip("/")
        tool = next((name for name in ("uv", "poetry", "pdm") if self._nearest(path, f"{name}.lock")), None)
        text = self._content(path)
        is_unittest = not basis and "unittest" in text and not re.search(r"\bpytest\b|^def test", text, re.MULTILINE)
        words = (*((tool, "run") if tool else ()), "python", "-m", "unittest" if is_unittest else "pytest")
        return _Run(folder, words, path if is_unittest else basis, _below(path, folder) if is_test else None)

    def _go(self, path: str, is_test: bool) -> _Run | None:
        module = self._nearest(path, "go.mod")
        folder = posixpath.dirname(module or path)
        package = posixpath.dirname(_below(path, folder))
        return _Run(folder, ("go", "test"), module, f"./{package}" if package else ".")

    def _rust(self, path: str, is_test: bool) -> _Run | None:
        if not (manifest := self._nearest(path, "Cargo.toml")):
            return None
        folder = posixpath.dirname(manifest)
        # A test behind a feature would pass by not being built.
        words = ("cargo", "test", *["--all-features"] * bool(re.search(r"#!\[cfg\(.*feature", self._content(path))))
        named = re.fullmatch(r"tests/([^/]+?)(\.rs|/main\.rs)", _below(path, folder))
        return _Run(folder, words, manifest, named[1] if named else None, "--test")

    def _node(self, path: str, is_test: bool) -> _Run | None:
        for manifest in self._above(path, "package.json"):
            try:
                script = json.loads(self._content(manifest))["scripts"]["test"]
            except (ValueError, LookupError, TypeError, RecursionError):
                continue
            if isinstance(script, str) and "no test specified" not in script:
                folder, lock = posixpath.dirname(manifest), self._nearest(path, *_PACKAGE_MANAGERS)
                words = (*(_PACKAGE_MANAGERS[posixpath.basename(lock)] if lock else "npm").split(), "test")
                if is_test and _TAKES_FILES.fullmatch(script[:300].strip()):
                    return _Run(folder, (*words, *["--"] * (not lock)), manifest, _below(path, folder))
                return _Run(folder, words, manifest)
        return None

    def _jvm(self, path: str, is_test: bool) -> _Run | None:
        name = posixpath.splitext(posixpath.basename(path))[0] if is_test else None
        if poms := list(self._above(path, "pom.xml")):
            top = next((pom for pom in reversed(poms) if "<module>" in self._content(pom)), poms[0])
            module, folder = posixpath.dirname(_below(poms[0], posixpath.dirname(top))), posixpath.dirname(top)
            within = ("-pl", f"./{module}", "-am", "-Dsurefire.failIfNoSpecifiedTests=false") if module else ()
            return _Run(folder, (self._wrapper(folder, "mvnw", "mvn"), "test", *within), poms[0], name, "-Dtest=")
        if build := self._nearest(path, "build.gradle.kts", "build.gradle"):
            folder = posixpath.dirname(self._nearest(path, "settings.gradle.kts", "settings.gradle") or build)
            module = posixpath.dirname(_below(build, folder))
            words = (self._wrapper(folder, "gradlew", "gradle"), *(("-p", f"./{module}") if module else ()))
            # Android and multiplatform builds have no `test` task that takes a filter.
            if re.search(r"android|multiplatform", self._content(build), re.IGNORECASE):
                return _Run(folder, (*words, "check"), build)
            return _Run(folder, (*words, "test"), build, name, "--tests")
        return None

    def _ruby(self, path: str, is_test: bool) -> _Run | None:
        bundled = ("bundle", "exec") * bool(self._nearest(path, "Gemfile"))
        basis = self._nearest(path, ".rspec", "spec/spec_helper.rb")
        if basis and not path.endswith("_test.rb"):
            folder = posixpath.dirname(basis.removesuffix("/spec_helper.rb"))
            return _Run(folder, (*bundled, "rspec"), basis, _below(path, folder) if is_test else None)
        if basis := self._nearest(path, "bin/rails"):
            folder = posixpath.dirname(posixpath.dirname(basis))
            return _Run(folder, ("bin/rails", "test"), basis, _below(path, folder) if is_test else None)
        basis = self._nearest(path, "Rakefile")
        if basis and "TestTask" in self._content(basis):
            return _Run(posixpath.dirname(basis), (*bundled, "rake", "test"), basis)
        return None

    def _php(self, path: str, is_test: bool) -> _Run | None:
        if not (basis := self._nearest(path, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")):
            return None
        folder = posixpath.dirname(basis)
        tool = "pest" if "pestphp/pest" in self._content(posixpath.join(folder, "composer.json")) else "phpunit"
        # Older versions run only their first path, so each file gets a command.
        return _Run(folder, (f"vendor/bin/{tool}", *[f"./{_below(path, folder)}"] * is_test), basis)

    def _dotnet(self, path: str, is_test: bool) -> _Run | None:
        projects = [file for file in self._snapshot.files if file.endswith(".csproj")] if is_test else []
        for folder in self._folders(path):
            if project := next((file for file in projects if posixpath.dirname(file) == folder), None):
                return _Run(folder, ("dotnet", "test", f"./{posixpath.basename(project)}"), project)
        return None

    def _make(self, path: str) -> _Run | None:
        for makefile in self._above(path, "Makefile"):
            if target := re.search(r"^(test|check)\s*:", self._content(makefile), re.MULTILINE):
                return _Run(posixpath.dirname(makefile), ("make", target[1]), makefile)
        return None

    def _language(self, path: str) -> str:
        language = self._snapshot.files[path].language
        return "javascript" if language == "typescript" else language

    def _wrapper(self, folder: str, script: str, program: str) -> str:
        return f"./{script}" if self._roots.absolute(posixpath.join(folder, script)).is_file() else program

    def _content(self, path: str) -> str:
        return self._read(path) if path in self._snapshot.files else ""

    def _nearest(self, path: str, *names: str) -> str | None:
        return next(self._above(path, *names), None)

    def _above(self, path: str, *names: str) -> Iterator[str]:
        """The files of these names in a file's folder and those above it, nearest first."""
        files = (posixpath.join(folder, name) for folder in self._folders(path) for name in names)
        return (file for file in files if self._roots.absolute(file).is_file())

    def _folders(self, path: str) -> Iterator[str]:
        top = self._roots.owner_of(path).prefix.rstrip("/")
        while path not in (top, "/"):
            yield (path := posixpath.dirname(path))


def _below(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/") if folder else path


def _dotted(path: str, folder: str) -> str:
    return _below(path, folder).removesuffix(".py").replace("/", ".")
