import sys
from typing import ClassVar, Literal

from m1nd_lab.documents.converting import INSTALL_HINT, PROVIDERS
from m1nd_lab.documents.universal import TEXT_TYPES
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Prose, Status, Table
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb


class ProviderState(Record, frozen=True):
    name: str
    available: bool
    mode: Literal["built_in", "subprocess"]
    detail: str
    install_hint: str | None


class ProviderHealth(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"providers": 1}

    python: str
    providers: list[ProviderState]

    def blocks(self) -> list[Block]:
        rows = [
            (p.name, p.detail, Status("yes", "good") if p.available else Status("no", "warn")) for p in self.providers
        ]
        hints = {p.install_hint for p in self.providers if p.install_hint}
        return [Table(("provider", "reads", "usable"), rows), *(Prose(f"For {self.python}, run: {h}") for h in hints)]


@verb(example={}, stages=("operate",), cues="pdf docx office converters installed formats supported", needs_graph=False)
def document_provider_health(context: Context) -> ProviderHealth:
    """Which optional converters are usable?

    It installs nothing and uses no network.
    """
    lacking = [suffix for suffix, provider in PROVIDERS.items() if provider.version is None]
    summary = "Markdown, reStructuredText, HTML and plain text can be read"
    summary += f", but not {', '.join(lacking)}." if lacking else ", and so can PDF and office files."
    answer = ProviderHealth(summary=summary, python=sys.executable, providers=provider_states())
    return answer.then(call("help", tool_name="ingest"), "See how to load documents")


def provider_states() -> list[ProviderState]:
    states = [ProviderState("m1nd-lab", True, "built_in", " ".join(TEXT_TYPES), None)]
    for suffix, provider in PROVIDERS.items():
        version = provider.version
        detail = f"{suffix} (version {version})" if version else suffix
        states.append(
            ProviderState(provider.name, bool(version), "subprocess", detail, None if version else INSTALL_HINT)
        )
    return states
