"""The program that turns one PDF or office file, on its standard input, into Markdown."""

import io
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import IO, Any

from m1nd_lab.documents.canonical import Block, as_markdown
from m1nd_lab.documents.converting import REFUSED
from m1nd_lab.documents.readers.html import html_blocks
from m1nd_lab.source.decoding import MAX_TEXT_BYTES

_MONOSPACED = re.compile(r"(?i)mono|courier|consol|menlo|typewriter|cmtt|sftt|code")
_HEADING_RATIO = 1.12  # How much larger than the running text a heading is.
_LONGEST_HEADING = 120
_LIGATURES = str.maketrans({"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"})
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
r[style-name='HTML Code'] => code
"""


def _block(text: str, level: int = 0) -> Block:
    return Block("heading" if level else "paragraph", " ".join(text.split()), 0, 0, level)


def _with_code(runs: list[tuple[str, str | None]]) -> str:
    """Text in a monospaced font is code, which may then bind."""
    parts = []
    for is_code, group in groupby(runs, key=lambda run: bool(_MONOSPACED.search(run[1] or ""))):
        text = "".join(run[0] for run in group)
        parts.append(
            text.replace(text.strip(), f"`{text.strip()}`") if is_code and any(map(str.isalnum, text)) else text
        )
    return "".join(parts)


def _pdf(file: IO[bytes]) -> Iterator[Block]:
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LTChar, LTTextBox, LTTextLine

    lines: list[tuple[int, float, str]] = []  # The box that it is in, the size of its letters, and its text.
    boxes = (box for page in extract_pages(io.BytesIO(file.read())) for box in page if isinstance(box, LTTextBox))
    for number, box in enumerate(boxes):
        for line in (line for line in box if isinstance(line, LTTextLine)):
            runs, sizes, font = [], Counter[float](), ""
            for sign in line:
                if isinstance(sign, LTChar):
                    font = sign.fontname
                    sizes[round(sign.size, 1)] += 1
                runs.append((sign.get_text(), font or None))
            lines += [(number, size, _with_code(runs).translate(_LIGATURES)) for size, _ in sizes.most_common(1)]
    used = Counter[float]()
    for _, size, text in lines:
        used[size] += len(text)
    larger = sorted((size for size in used if size >= _HEADING_RATIO * used.most_common(1)[0][0]), reverse=True)
    for (_, size), group in groupby(lines, key=lambda line: line[:2]):
        text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "".join(line[2] for line in group))
        is_heading = size in larger and len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text))
        yield _block(text, min(larger.index(size) + 1, 4) if is_heading else 0)


def _docx(file: IO[bytes]) -> Iterator[Block]:
    import mammoth

    def as_code(run: Any) -> Any:
        return run.copy(style_name="HTML Code") if _MONOSPACED.search(run.font or "") else run

    no_image = mammoth.images.img_element(lambda image: {})
    options = {"style_map": _WORD_STYLES, "convert_image": no_image, "include_embedded_style_map": False}
    yield from html_blocks(
        mammoth.convert_to_html(file, transform_document=mammoth.transforms.run(as_code), **options).value
    )


def _pptx(file: IO[bytes]) -> Iterator[Block]:
    from pptx import Presentation

    def texts(shapes: Any) -> Iterator[str]:
        for shape in shapes:
            for paragraph in shape.text_frame.paragraphs if shape.has_text_frame else ():
                yield _with_code([(run.text, run.font.name) for run in paragraph.runs])
            for row in shape.table.rows if getattr(shape, "has_table", False) else ():
                yield " | ".join(cell.text for cell in row.cells)
            yield from texts(getattr(shape, "shapes", ()))

    for number, slide in enumerate(Presentation(file).slides, 1):
        title = slide.shapes.title
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        yield _block((title and title.text.strip()) or f"Slide {number}", 2)
        yield from map(_block, (*texts(shape for shape in slide.shapes if shape != title), notes.text if notes else ""))


def _xlsx(file: IO[bytes]) -> Iterator[Block]:
    from openpyxl import load_workbook

    for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
        rows = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
        if filled := [_block(" | ".join(cells).rstrip(" |")) for cells in rows if any(cells)]:
            yield from (_block(sheet.title, 2), *filled)


_BY_SUFFIX: Mapping[str, Callable[[IO[bytes]], Iterator[Block]]] = {
    ".pdf": _pdf,
    ".docx": _docx,
    ".pptx": _pptx,
    ".xlsx": _xlsx,
}


def _outcome(suffix: str, data: bytes) -> tuple[int, str]:
    try:
        markdown = as_markdown(block for block in _BY_SUFFIX[suffix](io.BytesIO(data)) if block.text)
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        if type(error).__name__ in ("PDFPasswordIncorrect", "PDFEncryptionError"):
            return REFUSED, "encrypted: save a copy without a password"
        return REFUSED, f"corrupt: it is no whole {suffix} file ({type(error).__name__})"
    if not markdown:
        return REFUSED, "it holds no text" + "; if it is a scan, OCRmyPDF can add that" * (suffix == ".pdf")
    if len(markdown) > MAX_TEXT_BYTES:
        return REFUSED, f"its text is longer than {MAX_TEXT_BYTES // 1024**2} MB: split it"
    return 0, markdown


if __name__ == "__main__":
    status, output = _outcome(sys.argv[1], sys.stdin.buffer.read())
    sys.stdout.buffer.write(output.replace("\0", "").encode(errors="replace"))
    sys.exit(status)
