"""The Mermaid that JupyterLab ships, as the judge of what we write. Tests get it as the `mermaid` fixture."""

import re

_LOAD = """async () => {
    const plugin = jupyterapp.pluginRegistry._plugins.get("@jupyterlab/mermaid-extension:core");
    return (await jupyterapp.resolveRequiredService(plugin.provides)).getMermaid();
}"""
_PARSE = """(mermaid, source) => mermaid.parse(source).then(() => null, (error) => String(error.message ?? error))"""
_DRAW = """async (mermaid, source) => {
    const { svg } = await mermaid.render(`drawn${Math.round(performance.now())}`, source);
    const drawing = new DOMParser().parseFromString(svg, "text/html");
    return [...drawing.querySelectorAll("text, foreignObject")].map((label) => label.textContent).filter(Boolean);
}"""


class Mermaid:
    def __init__(self, page):
        self._mermaid = page.evaluate_handle(_LOAD)

    def error_in(self, source):
        """The parser's complaint, or None."""
        return self._mermaid.evaluate(_PARSE, source)

    def labels_of(self, source):
        """Draw the diagram, and return the text that a reader sees. This is slower than parsing."""
        return self._mermaid.evaluate(_DRAW, source)


def fenced_in(markdown):
    """The source of each Mermaid block in a Markdown text."""
    return [source for _, source in re.findall(r"^(`{3,})mermaid\n(.*?)\n\1$", markdown, re.DOTALL | re.MULTILINE)]
