"""The counts and names that are read from what test runners print."""

import pytest

from m1nd_lab.editing.runner_reports import report_in

PRINTED = {
    "pytest": (
        "FAILED test_u.py::T::test_b - AssertionError: None\nFAILED test_u.py::test_c[a b]\n"
        "============== 2 failed, 1 passed, 1 skipped, 1 xfailed in 0.08s ===============",
        (1, 2, ["test_u.py::T::test_b", "test_u.py::test_c[a b]"]),
    ),
    "pytest, quiet": ("12 passed, 3 deselected, 1 warning in 101.22s (0:01:41)", (12, 0, [])),
    "pytest, without tests": ("no tests ran in 0.01s", (0, 0, [])),
    "pytest, unable to collect": ("ERROR t.py\n1 error in 0.1s", (0, 1, ["t.py"])),
    "unittest": (
        "ERROR: test_c (test_u.T.test_c)\nFAIL: test_b (test_u.T.test_b)\nRan 5 tests in 0.004s\n\n"
        "FAILED (failures=1, errors=1, skipped=1, expected failures=1)",
        (1, 2, ["test_c (test_u.T.test_c)", "test_b (test_u.T.test_b)"]),
    ),
    "cargo, with two suites": (
        "test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
        "test b ... FAILED\n"
        "test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.51s",
        (5, 1, ["b"]),
    ),
    "node": ("ok 1 - a\nnot ok 2 - b\n# tests 2\n# pass 1\n# fail 1", (1, 1, ["b"])),
    "node, for people": ("✖ b (0.91748ms)\n\u2139 pass 1\n\u2139 fail 1\n✖ failing tests:\n✖ b (0.9ms)", (1, 1, ["b"])),
    "jest": (
        "  ● sum › adds\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total",
        (2, 1, ["sum › adds"]),
    ),
    "vitest": (" Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)", (2, 1, [])),
    "mocha": ("  2 passing (5ms)\n  1 failing", (2, 1, [])),
    "go -v": (
        "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- FAIL: TestB (0.00s)\n  --- FAIL: TestB/x (0s)",
        (1, 1, ["TestB"]),
    ),
    "go": ("ok  \texample.com/shop\t0.002s", None),
    "maven": (
        "[INFO] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.1 s -- in a.B\n"
        "[ERROR] a.B.c -- Time elapsed: 0.01 s <<< FAILURE!\n[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1",
        (3, 1, ["a.B.c"]),
    ),
    "gradle": ("CartTest > total() FAILED\n5 tests completed, 1 failed, 1 skipped", (3, 1, ["CartTest > total()"])),
    "dotnet": ("Failed!  - Failed:     1, Passed:     7, Skipped:     0, Total:     8, Duration: 9 ms", (7, 1, [])),
    "rspec": ("4 examples, 1 failure, 1 pending\nrspec ./a_spec.rb:3 # A adds", (2, 1, ["A adds"])),
    "a type checker": ("Found 1 error in 1 file (checked 513 source files)", None),
    "a bundler": ("12 modules transformed in 0.3s", None),
}


@pytest.mark.parametrize(("output", "expected"), PRINTED.values(), ids=PRINTED)
def test_a_report_is_read(output, expected):
    assert report_in(output) == expected
