"""`trace`, on a traceback from before its file was renamed."""

import pytest
from repos import git

PYTHON = """Traceback (most recent call last):
  File "/srv/app/tax.py", line 2, in rate
    return RATES[country]
KeyError: 'DE'
"""
JAVA = "java.lang.IllegalStateException\n\tat com.shop.Tax.rate(Tax.java:4)\n"
GO = "panic: no\n\ngoroutine 1 [running]:\nexample.com/shop/tax.Rate()\n\t/build/tax/tax.go:4 +0x1d\n"
FILES = {
    "app/tax.py": "def rate(country):\n    return RATES[country]\n",
    "src/com/shop/Tax.java": "package com.shop;\nclass Tax {\n  int rate() {\n    throw null;\n  }\n}\n",
    "go.mod": "module example.com/shop\n",
    "tax/tax.go": 'package tax\n\nfunc Rate() {\n\tpanic("no")\n}\n',
}


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("text", "old", "line"), [(PYTHON, "app/tax.py", 2), (JAVA, "src/com/shop/Tax.java", 4), (GO, "tax/tax.go", 4)]
)
def test_renames_are_followed_one_after_another(open_lab, text, old, line, is_committed):
    lab, between, new = open_lab(FILES, git=True), f"levy.{old.split('.')[1]}", f"duty.{old.split('.')[1]}"
    git(lab.root, "mv", old, between)
    git(lab.root, "commit", "-qm", "Rename")
    git(lab.root, "mv", between, new)
    if is_committed:
        git(lab.root, "commit", "-qm", "Rename again")
    result = lab.trace(text)
    assert [(row.file_path, row.line, row.renamed_from) for row in result.suspects] == [(new, line, old)]
    assert f"renamed from {old}" in str(result)
