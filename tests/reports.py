"""What `ingest` says of the files that are not wholly in the graph."""


def skipped(lab):
    """Each entry that was left out for another reason than its leading dot."""
    notes = lab.ingest(lab.root, incremental=True).skipped
    return {note.file_path: note.reason for note in notes if note.reason != "dotfile"}


def problems(lab):
    return {note.file_path: note.reason for note in lab.ingest(lab.root, incremental=True).partial}
