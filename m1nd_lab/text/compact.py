"""Answers and refusals as the compact text that agents read."""

import json
from collections.abc import Iterator

from m1nd_lab.refusal import Call, Refusal
from m1nd_lab.source.notebooks import cell_and_line
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Cell, Code, Diagram, Facts, Listing, Prose, Row, Table
from m1nd_lab.wording import clipped, one_line, place_of

_LONGEST_QUOTE = 160


def answer_text(answer: Answer) -> str:
    return "\n".join([body_text(answer), *closing_lines(answer)])


def body_text(answer: Answer) -> str:
    heading = one_line(answer.summary) + (f" [seq {answer.seq}]" if answer.seq else "")
    lines = [heading, *filter(None, [answer.note_waiting])]
    lines += (line for block in answer.blocks() for line in _block(block, answer))
    return "\n".join([*lines, *(f"missing: {one_line(gap)}" for gap in answer.what_is_missing)])


def closing_lines(answer: Answer) -> list[str]:
    lines = [f"cut: {answer.inline_summary}"] if answer.inline_summary else []
    if answer.continue_call:
        lines.append(f"more: {call_text(answer.continue_call)}")
    if answer.next_call:
        lines.append(f"next: {call_text(answer.next_call)}")
    return lines


def refusal_text(refusal: Refusal) -> str:
    lines = [f"refused ({refusal.code}): {refusal.reason}", refusal.hint, *refusal.details.get("candidates", ())]
    lines += filter(None, [refusal.details.get("note_waiting")])
    if refusal.next_call:
        lines.append(f"next: {call_text(refusal.next_call)}")
    return "\n".join(map(one_line, lines))


def call_text(step: Call) -> str:
    return one_line(f"{step['tool']} {json.dumps(step['arguments'], ensure_ascii=False, separators=(',', ':'))}")


def cell_text(value: Cell) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return "-" if value is None else one_line(str(value))


def _block(block: Block, answer: Answer) -> Iterator[str]:
    if isinstance(block, Listing | Table) and not block.in_text:
        return
    if isinstance(block, Listing | Table) and block.rows and block.title:
        yield f"{one_line(block.title)}:"
    if isinstance(block, Listing):
        for row in block.rows:
            yield from _row(row, answer)
    elif isinstance(block, Table) and block.rows:
        yield from (" | ".join(map(cell_text, cells)) for cells in (block.columns, *block.rows))
    elif isinstance(block, Facts):
        yield "; ".join(f"{name}: {cell_text(value)}" for name, value in block.values.items() if value is not None)
    elif isinstance(block, Code):
        if block.title:
            yield f"== {one_line(block.title)}"
        for run in (block, *block.later):
            yield from _numbered(run, answer)
    elif isinstance(block, Prose | Diagram):
        text = block.text if isinstance(block, Prose) else block.source
        yield from map(one_line, text.split("\n") if text else ())


def _row(row: Row, answer: Answer) -> Iterator[str]:
    place = row.path and place_of(row.path, row.line)
    if row.path in answer.notebook_cells and row.line:
        place = "{} (cell {}, line {})".format(place, *cell_and_line(answer.notebook_cells[row.path], row.line))
    note = ": ".join(filter(None, [row.status, row.note]))
    line = " ".join(part for part in (place, row.title_beside_path) if part)
    line = f"{line} - {note}" if note and (line or not row.status) else line or note
    line += f": {row.words}" if row.words else ""
    line += f" {call_text(row.example)}" if row.example else ""
    if row.code and row.code_in_text:
        yield one_line(line)
        yield from (clipped(code, _LONGEST_QUOTE) for code in _numbered(row.code, answer))
    else:
        yield one_line(f"{line}: {clipped(row.quote.strip(), _LONGEST_QUOTE)}" if row.quote else line)


def _numbered(code: Code, answer: Answer) -> Iterator[str]:
    cell_starts = {first: number for number, first in answer.notebook_cells.get(code.path, ())}
    for number, line in enumerate(code.lines, code.first_line):
        if number in cell_starts:
            yield f"-- cell {cell_starts[number]}"
        yield f"{number}{'>' * (number in code.marked)}\t{one_line(line)}"
