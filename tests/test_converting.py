"""PDF and office files, written by the libraries that people write them with."""

import io
import zipfile

import docx
import openpyxl
import pptx
from msoffcrypto.format.ooxml import OOXMLFile
from reportlab.pdfgen.canvas import Canvas

from m1nd_lab.documents import converting

CODE = {"tax.py": "def add_tax(): pass\n"}


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def pdf(*, has_text=True, **options):
    def draw(file):
        canvas = Canvas(file, **options)
        canvas.rect(10, 10, 20, 20)
        if has_text:
            text = canvas.beginText(70, 700)
            for font, size, words in (
                ("Helvetica", 11, "Zebras pay their duty at the border, through "),
                ("Courier", 11, "add_tax"),
            ):
                text.setFont(font, size)
                text.textOut(words)
            canvas.drawText(text)
            canvas.setFont("Helvetica-Bold", 20)
            canvas.drawString(70, 760, "Prices")
        canvas.save()

    return saved(draw)


def word():
    document = docx.Document()
    document.add_heading("Prices")
    document.add_paragraph("Zebras pay their duty <b>at</b> the *border*, through ").add_run(
        "add_tax"
    ).font.name = "Consolas"
    return saved(document.save)


def slides():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Prices", "Zebras pay through `add_tax`"
    return saved(deck.save)


def sheet():
    book = openpyxl.Workbook()
    book.active.title = "Prices"
    book.active.append(["Zebras", 12, "`add_tax`"])
    return saved(book.save)


def inflating():
    def pack(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", bytes(2 * 1024**2))

    return saved(pack)


def test_good_files_convert_and_each_bad_one_is_named_with_its_cause(open_lab, monkeypatch):
    monkeypatch.setattr(converting, "_MOST_INFLATED_BYTES", 1024**2)
    good = {"a.pdf": pdf(), "b.DOCX": word(), "c.pptx": slides(), "d.xlsx": sheet()}
    bad = {
        "locked.pdf": (pdf(encrypt="secret"), "encrypted"),
        "locked.docx": (saved(lambda file: OOXMLFile(io.BytesIO(word())).encrypt("secret", file)), "encrypted"),
        "empty.pdf": (b"", "empty"),
        "empty.docx": (b"", "empty"),
        "cut.pdf": (pdf()[:400], "corrupt"),
        "cut.docx": (word()[:400], "corrupt"),
        "scan.pdf": (pdf(has_text=False), "it holds no text; if it is a scan, OCRmyPDF"),
        "huge.docx": (inflating(), "larger than"),
        "old.doc": (b"\xd0\xcf", "a format that is not read: save it as .docx"),
    }
    lab = open_lab(CODE | good | {name: data for name, (data, _) in bad.items()} | {"~$b.docx": b"lock"})
    result = lab.ingest(".", adapter="universal")
    assert result.summary == "repo: 4 sections in 4 files; 9 skipped."
    assert {note.file_path: note.reason.startswith(bad[note.file_path][1]) for note in result.skipped} == dict.fromkeys(
        bad, True
    )
    assert {(hit.file_path, hit.label) for hit in lab.seek("zebras")} == {(name, "Prices") for name in good}
    for name in good:
        assert [binding.target_label for binding in lab.document_bindings(path=name)] == ["add_tax"]
    assert "at</b> the *border*" in lab.document_bindings(path="b.DOCX")[0].mention.sentence
    assert "# Prices" in lab.as_agent("a").view("a.pdf").content
    assert lab.document_resolve(path="a.pdf").producer == "pdfminer.six"


def test_without_the_extra_the_way_to_get_it_is_named(open_lab, monkeypatch):
    monkeypatch.setitem(converting.PROVIDERS, ".pdf", converting.Provider("not-installed"))
    lab = open_lab(CODE | {"a.pdf": pdf(), "b.md": "# B"})
    assert "pip install 'm1nd-lab[documents]'" in lab.ingest(".", adapter="universal").skipped[0].reason
    health = lab.document_provider_health()
    assert health.summary == "Markdown, reStructuredText, HTML and plain text can be read, but not .pdf."
    assert [provider.name for provider in health if not provider.available] == ["not-installed"]
