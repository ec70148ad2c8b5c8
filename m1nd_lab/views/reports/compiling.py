"""From a subject to its report, leaving out what must not be shared."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from m1nd_lab.documents.secrets import WITHHELD
from m1nd_lab.investigation.callers import OWNER_NAME
from m1nd_lab.investigation.journal import Event, Journal
from m1nd_lab.investigation.sharing import Sharing, paths_in
from m1nd_lab.investigation.trails import MOST_STEPS, READ, Step, Visit, is_in
from m1nd_lab.source.git import head_of
from m1nd_lab.verbs.context import Context
from m1nd_lab.views.repeating import only_reads
from m1nd_lab.views.reports.contents import Change, Participant, Reply, Report, Source, Statement
from m1nd_lab.views.reports.edits import BeforeEdits, any_uncommitted, changes_of
from m1nd_lab.views.reports.evidence import MOST_EXHIBITS, exhibits_of, writes_source
from m1nd_lab.views.reports.figures import figures_of
from m1nd_lab.views.reports.subjects import Subject
from m1nd_lab.wording import clipped, counted

_MOST_READ_SHOWN = 5  # As the evidence, where nothing is cited.
_LONGEST_ARGUMENTS = 20_000
_LONGEST_SUMMARY = 2000
_PLAIN_ARGUMENTS = (
    "file_path",
    "description",
    "label",
    "mission_id",
    "task",
    "text",
    "kind",
    "message",
    "new_name",
    "note_id",
    "state",
)
_PART_ORDER = ("conclusion", "question", "hypothesis", "answered", "ruled_out")


def sharing_for(context: Context, steps: Iterable[Step]) -> Sharing:
    """It knows the ignored files that any call has named, since a trail may quote what was read before it began."""
    calls: list[Event | Step] = [*context.engine.journal.events(since=0, limit=-1), *steps]
    return Sharing(context.roots, context.engine.reader, (path for call in calls for path in paths_in(call.arguments)))


def shared_steps(steps: Sequence[Step], journal: Journal, sharing: Sharing) -> list[Step]:
    """A step keeps all its arguments only if it can be repeated in another clone. Those of a write hold source."""
    shared = []
    for step in steps:
        arguments = _whole_arguments(step, journal) if only_reads(step.verb) else None
        paths = list(paths_in(arguments or step.arguments))
        is_private = any(map(sharing.is_private, paths))
        if arguments is None or is_private or any(map(sharing.is_outside, paths)):
            plain = ("file_path",) if is_private else _PLAIN_ARGUMENTS
            arguments = {name: value for name, value in step.arguments.items() if name in plain}
            arguments |= {"others": WITHHELD} if only_reads(step.verb) else {}
        summary = "Named an ignored file." if is_private else clipped(sharing.text(step.summary), _LONGEST_SUMMARY)
        shared.append(replace(step, arguments=sharing.data(arguments), summary=summary))
    return shared


def _whole_arguments(step: Step, journal: Journal) -> dict[str, Any] | None:
    event = journal.event(step.seq) if is_in(journal, step) else None
    arguments = journal.arguments(event) if event else step.arguments
    return arguments if len(json.dumps(arguments)) <= _LONGEST_ARGUMENTS else None


def compiled(context: Context, subject: Subject) -> Report:
    project, sharing = context.engine.project, sharing_for(context, subject.steps)
    steps = shared_steps(subject.steps[-MOST_STEPS:], context.engine.journal, sharing)
    writes = [step for step in subject.steps if writes_source(step)]
    changes = changes_of(context, shared_steps(writes, context.engine.journal, sharing), sharing)
    before = BeforeEdits(context.anchors, changes)
    statements = [_shared(statement, before, sharing) for statement in _distinct(subject.statements)]
    visits: dict[str, Visit] = {}
    for visit in sorted(subject.visits, key=lambda visit: visit.relevance < READ):
        visits.setdefault(visit.anchor.node_id, visit)
    read = [
        Source(visit.anchor, context.anchors.standing(visit.anchor))
        for visit in visits.values()
        if not sharing.is_private(visit.anchor.file_path) and not sharing.is_outside(visit.anchor.file_path)
    ]
    cited = [source for statement in statements for source in statement.sources]
    shown = cited or read[:_MOST_READ_SHOWN]
    exhibits, found = exhibits_of(context, shown, sharing)
    private = sorted({path for step in subject.steps for path in paths_in(step.arguments) if sharing.is_private(path)})
    omissions = [
        f"Nothing is shown of these ignored or excluded files: {clipped(', '.join(private), 300)}." * bool(private),
        f"Only the first {MOST_EXHIBITS} of {found:,} pieces of cited code are shown." * (found > MOST_EXHIBITS),
    ]
    paths = [exhibit.source.anchor.file_path for exhibit in exhibits if exhibit.code]
    paths += [file.file_path for change in changes for file in change.files if file.diff]
    today = datetime.now().astimezone()
    return Report(
        title=sharing.text(subject.title),
        scope=sharing.text(subject.scope),
        project=project.name if project else "",
        revision=_revision(context, paths),
        date=f"{today.day} {today:%B %Y}",
        summary=sharing.text(subject.summary),
        statements=statements,
        exhibits=exhibits,
        read=read,
        figures=figures_of(context, steps, shown, sharing, only_cited=bool(cited)),
        changes=changes,
        participants=_participants(subject.steps, statements, changes),
        steps=steps,
        total_steps=len(subject.steps),
        limits=[sharing.text(limit) for limit in dict.fromkeys(subject.limits)],
        omissions=[sharing.text(omission) for omission in omissions if omission],
        exclude=context.engine.exclude,
    )


def _revision(context: Context, shown: Iterable[str]) -> str:
    """The commit, and whether the files that are shown go beyond it."""
    project = context.engine.project
    branch, commit = (head_of(project) if project else None) or (None, None)
    revision = " at ".join(filter(None, [branch, commit and commit[:8]]))
    if project and commit:
        files = map(context.roots.resolve, dict.fromkeys(shown))
        revision += ", with uncommitted changes" * any_uncommitted(f for f in files if f.is_relative_to(project))
    return revision


def _distinct(statements: Iterable[Statement]) -> list[Statement]:
    """The same words, kept on the board, in a trail and as a memory, are one statement with all of their evidence."""
    found: dict[tuple[str, str], Statement] = {}
    for statement in statements:
        key = statement.part, " ".join(statement.text.split())
        first = found.get(key, statement)
        sources: dict[object, Source] = {}
        for source in (*first.sources, *statement.sources):
            sources.setdefault(source.key, source)
        found[key] = dataclasses.replace(first, sources=list(sources.values()), status=first.status or statement.status)
    return sorted(found.values(), key=lambda s: (_PART_ORDER.index(s.part), not s.status.startswith("confirmed")))


def _shared(statement: Statement, before: BeforeEdits, sharing: Sharing) -> Statement:
    def source(cited: Source) -> Source:
        anchor, text = cited.anchor, sharing.name
        path = text(anchor.file_path)
        label = path if path and sharing.is_private(anchor.file_path) else text(anchor.label)
        return dataclasses.replace(
            cited,
            anchor=replace(anchor, node_id=text(anchor.node_id), label=label, file_path=path),
            was_edited=cited.is_stale and before.had(anchor),
        )

    return dataclasses.replace(
        statement,
        text=sharing.text(statement.text),
        status=sharing.text(statement.status),
        sources=[source(cited) for cited in statement.sources],
        replies=[Reply(reply.author, reply.client, sharing.text(reply.text)) for reply in statement.replies],
    )


def _participants(
    steps: Sequence[Step], statements: Sequence[Statement], changes: Sequence[Change]
) -> list[Participant]:
    people = dict.fromkeys((one.author, one.client) for group in (steps, statements) for one in group)
    verbs = {person: Counter[str]() for person in people}
    for step in steps:
        verbs[step.author, step.client][step.verb if step.outcome == "ok" else ""] += 1
    participants = []
    for person, used in verbs.items():
        parts = Counter(one.part for one in statements if (one.author, one.client) == person)
        deeds = [
            ("drew", parts["conclusion"], "conclusion"),
            ("raised", parts["question"] + parts["hypothesis"] + parts["answered"], "question"),
            ("made", sum((change.step.author, change.step.client) == person for change in changes), "edit"),
            ("approved", used["approve"], "request"),
            ("denied", used["deny"], "request"),
        ]
        done = ", ".join(f"{deed} {counted(number, noun)}" for deed, number, noun in deeds if number)
        most = ", ".join([verb for verb, _ in used.most_common() if only_reads(verb)][:4])
        work = f"{done.capitalize()}. " * bool(done) + f"Looked with {most}." * bool(most)
        participants.append(Participant(*person, used.total(), work.strip()))
    return sorted(participants, key=lambda one: (one.client != OWNER_NAME, -one.calls))
