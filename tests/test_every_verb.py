"""What holds for all verbs, because each is declared once and takes one path."""

import inspect
import json
import re
import subprocess
import sys

import pytest

from m1nd_lab import Lab, Refusal
from m1nd_lab.verbs.catalog import PUBLIC_VERBS, VERBS
from m1nd_lab.verbs.session.help_methods import OWNERS_METHODS
from m1nd_lab.verbs.stored import stored_answer

NAMES = [verb.name for verb in PUBLIC_VERBS]
BAD_CALLS = [
    ("seak", {}, "invalid_params", "seak"),
    ("call", {}, "invalid_params", "verb's name"),
    ("seek", {}, "invalid_params", "query is required"),
    ("seek", {"query": " "}, "invalid_params", "blank"),
    ("seek", {"q": "tax"}, "invalid_params", "did you mean query"),
    ("seek", {"query": "tax", "top_k": "many"}, "invalid_params", "top_k = 'many'"),
    ("seek", {"query": "tax", "top_k": 9999}, "invalid_params", "500"),
    ("seek", {"query": "tax", "min_score": float("nan")}, "invalid_params", "min_score"),
    ("seek", {"query": "\ud800"}, "invalid_params", "query"),
    ("seek", {"query": "x" * 200_000}, "invalid_params", "100000"),
    ("seek", {"query": "tax", "cursor": "9.9"}, "invalid_params", "cursor"),
    ("seek", {"query": "tax", "scope": "../.."}, "outside_root", "outside"),
    ("impact", {"node_id": "rate", "direction": "revers"}, "invalid_params", "'reverse', 'forward' or 'both'"),
    ("impact", {"node_id": "Cart.totl"}, "unknown_node", "Cart.totl"),
    ("impact", {"node_id": "qqqq"}, "unknown_node", "qqqq"),
    ("impact", {"node_id": ""}, "unknown_node", "matches no"),
    ("impact", {"node_id": "shop/tax.py:99"}, "unknown_node", "99"),
    ("impact", {"node_id": "total"}, "ambiguous_node", "2 nodes"),
    ("why", {"source": "chekout", "target": "rate"}, "unknown_node", "source"),
    ("search", {"query": ""}, "invalid_params", "empty"),
    ("search", {"query": "(?<=a)b", "mode": "regex"}, "invalid_params", "look-arounds"),
    ("search", {"query": "a", "multiline": True}, "invalid_params", "regex mode"),
    ("search", {"query": "a", "filename_pattern": "{a"}, "invalid_params", "partner"),
    ("glob", {"pattern": "[a"}, "invalid_params", "partner"),
    ("glob", {"pattern": ""}, "invalid_params", "empty"),
    ("view", {"file_path": "shop/taxx.py"}, "path_not_found", "taxx"),
    ("view", {"file_path": "shop"}, "not_a_file", "folder"),
    ("view", {"file_path": "a\0b"}, "invalid_params", "NUL"),
    ("view", {"file_path": "a" * 4000}, "path_not_found", "no file"),
    ("view", {"file_path": "../elsewhere"}, "outside_root", "outside"),
    ("batch_view", {"files": []}, "invalid_params", "files"),
    ("diagram", {"center": "Cartt"}, "unknown_node", "Cartt"),
    ("ingest", {"path": "shopp"}, "path_not_found", "shopp"),
    ("ingest", {"path": "README.md"}, "not_a_folder", "is a file"),
    ("ingest", {"path": ".", "adapter": "pdf"}, "invalid_params", "'code'"),
    ("ingest", {"path": "shop", "adapter": "json"}, "not_a_file", "one file"),
    ("ingest", {"path": "graph.json", "adapter": "json"}, "path_not_found", "graph.json"),
    ("ingest", {"path": "README.md", "adapter": "json"}, "invalid_params", "line 1, column 1"),
    ("metrics", {"node_types": ["clas"]}, "invalid_params", "no kind"),
    ("type_trace", {"target": "Cartt"}, "unknown_node", "Cartt"),
    ("cross_verify", {"check": ["size"]}, "invalid_params", "'existence', 'loc', 'hash' or 'evidence_freshness'"),
    ("persist", {"action": "load"}, "path_not_found", "no snapshot"),
    ("persist", {"action": "load", "path": "README.md"}, "unreadable", "no snapshot"),
    ("persist", {"action": "save", "path": "README.md"}, "invalid_params", "would replace"),
    ("persist", {"action": "save", "path": ".git/graph.json"}, "protected_state", "version control"),
    ("show", {"message": "Look"}, "invalid_params", "one of"),
    ("show", {"message": "Look", "seq": 999}, "invalid_params", "999"),
    ("journal", {"since": 10**30}, "invalid_params", "since"),
    ("request_status", {"request_id": "req_x"}, "invalid_params", "req_x"),
]


def follow(lab, step):
    return lab.call(step["tool"], step["arguments"])


def prepared_example(lab, name):
    """A verb's example, with each made-up id replaced by one that the verb before it has given."""
    arguments, before = lab.help(name).guidance.minimal_calls[0]["arguments"], VERBS[name].after
    if name == "request_status":
        with pytest.raises(Refusal) as refused:
            lab.as_agent("a").view("secrets.env")
        lab.approve(refused.value.request_id)
        return {"request_id": refused.value.request_id}
    if before is None:
        return arguments

    def made():
        earlier = prepared_example(lab, before)
        return earlier | lab.call(before, earlier).to_dict()

    known = made()
    for argument, value in arguments.items():
        field = re.sub(r"(_[ab]|(?<=_id)s)$", "", argument)
        if field.endswith(("_id", "_version")) and (source := field.removeprefix("expected_")) in known:
            fresh = [made()[source] for _ in value] if isinstance(value, list) else None
            arguments[argument] = fresh or (made() if argument.endswith("_b") else known)[source]
    return arguments


def test_help_leads_to_a_call_that_works_where_an_example_has_made_up_ids(shop):
    for name in {verb.after: verb.name for verb in PUBLIC_VERBS if verb.after}.values():
        step = shop.help(name).next_call
        assert step["tool"] != name
        assert follow(shop, step).summary


@pytest.mark.parametrize("name", NAMES)
def test_its_example_works_comes_back_from_the_journal_and_leads_on(shop, name):
    result = shop.call(name, prepared_example(shop, name))
    stored = stored_answer(shop._engine.journal, result.seq).to_dict()
    assert stored | {"elapsed_ms": 0} == result.to_dict() | {"elapsed_ms": 0}
    for _ in range(3):
        assert result.summary in str(result)
        assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
        assert len(result.to_pandas()) == len(result) or not len(result)
        result = follow(shop, result.next_call)


@pytest.mark.parametrize("verb", PUBLIC_VERBS, ids=NAMES)
def test_its_method_has_a_signature_and_documents_each_argument(verb):
    method = getattr(Lab, verb.name)
    own = [parameter.name for parameter in verb.parameters]
    assert list(inspect.signature(method).parameters) == [
        "self",
        *own,
        "agent_id",
        "reply",
        "max_output_chars",
        "cursor",
    ]
    assert list(verb.parameter_docs) == own
    assert method.__doc__.startswith(verb.question)


@pytest.mark.parametrize(("verb", "arguments", "code", "cause"), BAD_CALLS, ids=[f"{c[0]}: {c[3]}" for c in BAD_CALLS])
def test_a_refusal_names_the_cause_and_a_call_that_works(shop, verb, arguments, code, cause):
    with pytest.raises(Refusal) as refused:
        shop.call(verb, arguments)
    assert (refused.value.code, shop.journal()[-1].outcome) == (code, "refused")
    assert cause in refused.value.reason
    assert follow(shop, json.loads(json.dumps(refused.value.to_dict()))["next_call"]).summary


@pytest.mark.parametrize("name", NAMES)
def test_it_answers_bad_arguments_with_a_call_that_works(shop, name):
    example, refusals = prepared_example(shop, name), 0
    texts = [argument for argument, value in example.items() if isinstance(value, str | list)]
    for arguments in [example | {"no_such": 1}, {}, *(example | {argument: "no_such"} for argument in texts)]:
        try:
            step = shop.call(name, arguments).next_call
        except Refusal as refusal:
            step, refusals = refusal.next_call, refusals + 1
        try:
            follow(shop, step)
        except Refusal as refusal:
            pytest.fail(f"{name} {arguments} leads to {step}, which is refused: {refusal.reason}")
    assert refusals


def test_too_many_positional_arguments_are_refused_like_any_other(shop):
    with pytest.raises(Refusal, match="as in top_k=5") as refused:
        shop.seek("tax", 5)
    assert refused.value.next_call == {"tool": "seek", "arguments": {"query": "tax", "top_k": 5}}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"intent": "who calls this function"}, "impact"),
        ({"intent": "draw the architecture"}, "layers"),
        ({"tool_name": "draw the architecture"}, "layers"),
        ({"intent": "draw a sequence of calls"}, "diagram"),
        ({"intent": "draw the classes"}, "diagram"),
        ({"intent": "what has the user selected"}, "attention"),
        ({"error_text": "refused (unknown_node): ..."}, "seek"),
        ({"error_text": "KeyError: 'country'"}, "search"),
        ({"stage": "edit"}, "impact"),
        ({"tool_name": "impcat"}, "impact"),
    ],
)
def test_help_leads_to_the_right_verb(shop, arguments, expected):
    guidance = shop.help(**arguments).guidance
    assert guidance.recommended_tools[0] == expected
    assert follow(shop, guidance.minimal_calls[0]).summary


def test_help_knows_when_another_tool_is_better(shop):
    assert "compiler" in shop.help(intent="fix a type error").guidance.rejected_alternatives[0]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("export", "lab.export("),
        ("lab.export()", "lab.export("),
        ("export a report of the investigation", "lab.export("),
        ("write this up for a pull request", "lab.export("),
        ("import a trail from a colleague", "lab.import_trail("),
        ("undo the last edit", "lab.undo("),
        ("console", "lab.console("),
    ],
)
def test_help_leads_to_what_only_the_owner_s_python_does(shop, asked, expected):
    assert expected in shop.help(asked).summary


def test_help_names_every_method_of_a_lab(shop):
    methods = {name for name in vars(Lab) if not name.startswith("_")} - {"call", "close"}
    assert methods == set(OWNERS_METHODS) and methods <= set(
        str(shop.help()).replace(",", " ").replace(".", " ").split()
    )
    assert "lab." not in shop.help("who uses this exported function").summary


def test_python_audits_the_project_unless_told_otherwise(shop):
    assert shop.audit(depth="quick").identity.name == shop.root.name
    assert "path" in VERBS["audit"].required


def test_an_empty_cursor_is_no_cursor(shop):
    assert shop.note("Kept", cursor="").note_id == "note_1"
    assert shop.view("shop/tax.py", cursor="").lines_returned == 3


def test_a_graph_given_as_a_folder_leads_to_ingest_from_any_verb(open_lab):
    lab = open_lab({"a.py": "", "g.json": '{"nodes": [{"id": "x"}]}'})
    for verb in (lab.ingest, lab.audit, lambda path: lab.federate([{"name": "g", "path": path}])):
        with pytest.raises(Refusal, match="is a file") as refused:
            verb("g.json")
        assert follow(lab, refused.value.next_call).nodes_created == 1


def test_a_closed_lab_says_so(shop):
    shop.close()
    with pytest.raises(Refusal, match="closed"):
        shop.health()


def test_importing_the_lab_loads_nothing_heavy():
    heavy = "{'pandas', 'mcp', 'networkx', 'scipy', 'IPython', 'model2vec'}"
    script = f"import sys; from m1nd_lab import Lab; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
