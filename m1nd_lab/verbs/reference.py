"""What is derived from the declarations for readers: argument tables, JSON schemas and the reference page."""

import json
from typing import Any

from m1nd_lab.refusal import as_python, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.arguments import COMMON_DOCS, model_of
from m1nd_lab.verbs.declaration import Verb, public_verbs

_KEPT_KEYWORDS = ("type", "enum", "items", "minimum", "maximum", "default", "properties", "required")
_PLACEHOLDERS = {
    "{node}": "Cart.total",
    "{type}": "Cart",
    "{caller}": "checkout",
    "{name}": "total",
    "{file}": "shop/cart.py",
    "{root}": ".",
    "{movable}": "rate",
    "{its_file}": "shop/tax.py",
    "{other_file}": "shop/cart.py",
}


def argument_schemas(verb: Verb) -> dict[str, dict[str, Any]]:
    """Each argument's JSON schema without the noise: the verb's own, then those that all verbs take."""
    whole = model_of(verb.name).model_json_schema()
    names = (*(parameter.name for parameter in verb.parameters), *COMMON_DOCS)
    return {name: _plain(whole["properties"][name], whole.get("$defs", {})) for name in names}


def argument_rows(verb: Verb) -> list[tuple[str, str, str, str]]:
    """Name, accepted values, default and meaning of each of the verb's own arguments."""
    schemas = argument_schemas(verb)
    return [
        (name, _accepts(schemas[name]), "required" if name in verb.required else _default(schemas[name]), meaning)
        for name, meaning in verb.parameter_docs.items()
    ]


def reference_page() -> str:
    lines = [
        "# Verbs",
        "",
        "<!-- Generated from the declarations by `make generate`. -->",
        "",
        "Each verb is a method of `Lab`, an MCP tool and `m1nd-lab call VERB`. [Results](results.md) covers the fields "
        "that all results share, the ways to name a node, and refusals. In an object, `*` marks a required field.",
        "",
        "| Verb | Answers |",
        "|---|---|",
        *(f"| [`{verb.name}`](#{verb.name}) | {verb.question} |" for verb in public_verbs()),
        "",
        "Every verb also takes these arguments:",
        "",
        "| Argument | Meaning |",
        "|---|---|",
        *(f"| `{name}` | {meaning} |" for name, meaning in COMMON_DOCS.items()),
    ]
    for verb in public_verbs():
        lines += ["", *_section(verb)]
    return "\n".join(lines) + "\n"


def general_example(verb: Verb) -> str:
    """A call for a reader who has no project loaded."""
    example = json.dumps(verb.example)
    for placeholder, value in _PLACEHOLDERS.items():
        example = example.replace(placeholder, value)
    return as_python(call(verb.name, **json.loads(example)))


def _section(verb: Verb) -> list[str]:
    lines = [f"## {verb.name}", "", verb.question, "", verb.details, "", "```python", general_example(verb), "```", ""]
    if verb.parameters:
        lines += ["| Argument | Accepts | Default | Meaning |", "|---|---|---|---|"]
        lines += [f"| `{name}` | {' | '.join(rest)} |" for name, *rest in argument_rows(verb)]
        lines.append("")
    own = [name for name in verb.answer_type.__struct_encode_fields__ if name not in Answer.__struct_fields__]
    approval = f" An agent needs approval for {verb.approval.when}." if verb.approval else ""
    return [*lines, f"Result: {', '.join(f'`{name}`' for name in own)}.", "", f"Writes: {verb.writes}.{approval}"]


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """An optional argument is simply left out, so its schema needs no null."""
    options = [option for option in schema.get("anyOf", ()) if option.get("type") != "null"]
    if len(options) > 1:
        return {"anyOf": [_plain(option, definitions) for option in options]}
    merged = next(iter(options), {}) | schema
    merged = definitions.get(merged.get("$ref", "").rpartition("/")[2], {}) | merged
    if "const" in merged:
        merged["enum"] = [merged["const"]]
    kept = {keyword: merged[keyword] for keyword in _KEPT_KEYWORDS if merged.get(keyword) is not None}
    if "items" in kept:
        kept["items"] = _plain(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {name: _plain(field, definitions) for name, field in kept["properties"].items()}
    return kept


def _accepts(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_accepts, schema["anyOf"]))
    if "properties" in schema:
        return f"{{{', '.join(name + '*' * (name in schema.get('required', ())) for name in schema['properties'])}}}"
    if "items" in schema:
        return f"list of {_accepts(schema['items'])}"
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if "minimum" in schema and "maximum" in schema:
        return f"{schema['minimum']:g} to {schema['maximum']:,g}"
    return str(schema.get("type", "any JSON"))


def _default(schema: dict[str, Any]) -> str:
    default = schema.get("default", "")
    return default if isinstance(default, str) else json.dumps(default)
