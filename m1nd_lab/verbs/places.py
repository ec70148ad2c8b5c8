"""From a problem in the source to its line, and from a line to the call that shows it."""

from m1nd_lab.refusal import Call, call


def view_around(path: str, line: int) -> Call:
    return call("view", file_path=path, offset=max(0, line - 11), limit=30)


def line_of_syntax_error(problem: str) -> int:
    """`problem` is such as `syntax error at line 3; invalid syntax`."""
    number = problem.partition(";")[0].rpartition(" ")[2]
    return int(number) if number.isdigit() else 1
