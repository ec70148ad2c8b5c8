"""What a file is for, as far as its path tells."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["product", "example", "test", "fixture"]
ROLE_ORDER: tuple[Role, ...] = ("product", "example", "test", "fixture")

_FIXTURE = re.compile(r"(^|/)(fixtures?|__fixtures__|mocks?|__mocks__|testdata|test_data|__snapshots__)/")
# A folder named `test` counts only near the top: `framework/test/client.py` is part of a product.
_TEST = re.compile(
    r"(^|/)(tests|__tests__|\w+_tests)/|(^|(^|/)src/)(test|spec)/"
    r"|(^|/)(test_[^/]*|tests|conftest|[^/]*[._](test|tests|spec))\.\w+$"
)
_EXAMPLE = re.compile(r"(^|/)(examples?|samples?|demos?|benchmarks?|docs?|docs_src|vendor|third_party)/")


@lru_cache(maxsize=200_000)
def role_of(path: str) -> Role:
    lowered = path.lower()
    if _FIXTURE.search(lowered):
        return "fixture"
    if _TEST.search(lowered):
        return "test"
    return "example" if _EXAMPLE.search(lowered) else "product"
