"""What a file is for, as far as its path tells."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["product", "example", "test", "fixture"]
ROLE_ORDER: tuple[Role, ...] = ("product", "example", "test", "fixture")

# Below a Maven or Gradle main source set, folders are package names: `org/springframework/test` is a product.
_MAIN_SOURCES = re.compile(r"(^|/)src/(main|[a-z]\w*Main)/(java|kotlin|scala|groovy)/")
_FIXTURE = re.compile(r"(^|/)(fixtures?|__fixtures__|testfixtures|mocks?|__mocks__|test[-_]?data|__snapshots__)/")
_TEST = re.compile(
    r"(^|/)(tests|__tests__|\w+[-_]tests|unittests|javatests|e2e|cypress|benches)/"
    # `test` and `spec` count only at the top of a project: `framework/test/client.py` is part of a product.
    r"|(^|(^|/)src/|(^|/)(packages|apps|libs|modules|crates|gems|engines)/(@[^/]+/)?[^/]+/)(test|spec)/"
    r"|(^|/)test/.*\.([cm]?[jt]sx?|rb|php)$"
    r"|(^|/)(test_[^/]*|tests|conftest|[^/]*[._](test|tests|unittest))\.\w+$"
    # Elsewhere a spec is a specification, as in `tensor_spec.py` and `pod_spec.go`.
    r"|[._]spec\.([cm]?[jt]sx?|rb|lua|coffee)$"
    r"|(-test|\.test-d|\.e2e(-spec)?|\.cy)\.[cm]?[jt]sx?$"
)
# Here the capital is the word's start: `Contest.java` and `Latest/` are no tests.
_CAMEL_CASE_TEST = re.compile(
    r"(^|/)src/[a-z]\w*Test/|[a-z0-9.](UI)?Tests/|\.(Test|Specs)/|\.Tests\.[\w.]+/"
    r"|[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$|[a-z0-9](Spec|Suite)\.(scala|groovy)$"
)
_EXAMPLE = re.compile(r"(^|/)(_?examples?|samples?|demos?|benchmarks?|docs?|docs_src|vendor|third_party)/")


@lru_cache(maxsize=200_000)
def role_of(path: str) -> Role:
    if main := _MAIN_SOURCES.search(path):
        path = path[: main.end()]
    lowered = path.lower()
    if _FIXTURE.search(lowered):
        return "fixture"
    if _TEST.search(lowered) or _CAMEL_CASE_TEST.search(path):
        return "test"
    return "example" if _EXAMPLE.search(lowered) else "product"
