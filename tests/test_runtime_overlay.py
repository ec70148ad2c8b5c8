"""Spans in, heat out."""

import json
import math

import pytest
from repos import write

from m1nd_lab import Refusal

FILES = {
    "shop/cart.py": "class Cart:\n    def total(self):\n        return 1\n\n\ndef checkout():\n    return 2\n",
    "shop/bill.py": "def total():\n    return 3\n",
    "web/server.go": "package web\n\ntype Server struct{}\n\nfunc (s *Server) Listen() {}\n",
}


def span(name, duration_us=0, **fields):
    return {"name": name, "duration_us": duration_us, **fields}


def export(service, *spans):
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def otlp(microseconds, status=0):
    values = {"code.function.name": "total", "code.file.path": "/srv/app/shop/bill.py", "user.email": "private"}
    return {
        "traceId": "a1", "spanId": "b2", "name": "GET /bill", "status": {"code": status},
        "startTimeUnixNano": "1000", "endTimeUnixNano": str(1000 + 1000 * microseconds),
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in values.items()],
    }  # fmt: skip


def test_spans_heat_the_one_node_that_they_fit(open_lab):
    lab = open_lab(FILES)
    names = ("total", "redis.checkout", "web.(*Server).Listen")
    found = lab.runtime_overlay(
        [span("CHECKOUT", 500_000, count=40), span("cart.Cart.total", count=2, is_error=True), *map(span, names)]
    )
    assert [(row.label, row.error_count) for row in found] == [("checkout", 0), ("Cart.total", 2), ("Server.Listen", 0)]
    assert found[0].heat == pytest.approx(math.log(41) * 1.5, abs=1e-3)
    assert [(row.name, len(row.candidates)) for row in found.spans_unmapped] == [("total", 2), ("redis.checkout", 0)]
    assert (found.spans_processed, found.spans_mapped, found.boosts_applied) == (5, 3, 3)
    assert lab.seek("checkout")[0].score_breakdown.heat > 0

    later = lab.runtime_overlay([span("file::shop/bill.py::fn::total", count=10**9)], mapping_strategy="exact_id")
    assert [row.heat for row in later[:2]] == pytest.approx([10, 0.9 * found[0].heat], abs=1e-3)
    write(lab.root, {"shop/cart.py": FILES["shop/cart.py"].replace("2", "20")})
    assert lab.seek("checkout")[0].score_breakdown.heat == 0

    placed = [span("x", attributes={"code.function": "total", "code.namespace": "shop.cart.Cart", "code.lineno": 2})]
    missed = lab.runtime_overlay(placed)
    assert (missed.proof_state, missed.fitting_strategy) == ("blocked", "code_attribute")
    mapped = lab.call(missed.next_call["tool"], missed.next_call["arguments"])
    assert {row.label: row.invocation_count for row in mapped}["Cart.total"] == 3


def test_an_otlp_export_is_taken_as_data_as_text_and_as_a_file(open_lab, tmp_path):
    lab = open_lab(FILES)
    exports = [export("shop", otlp(100), otlp(300, status=2)), export("mail", otlp(9))]
    lines = "\r\n".join(map(json.dumps, exports))
    (tmp_path / "spans.json").write_text(lines, encoding="utf-16")
    options = {"service_name": "shop", "mapping_strategy": "code_attribute"}
    first = lab.runtime_overlay(exports, **options)
    row = first[0]
    assert (row.file_path, row.error_count, row.avg_duration_us, row.max_duration_us) == ("shop/bill.py", 1, 200, 300)
    assert (row.heat, first.spans_unmapped[0].reason) == (
        pytest.approx(math.log(3), abs=1e-3),
        "it is of the service mail",
    )
    for given in (exports[0], f"\ufeff{lines}", tmp_path / "spans.json"):
        assert lab.runtime_overlay(given, **options).spans_mapped == 2
    assert "private" not in str(lab.journal().to_dict())

    with pytest.raises(Refusal, match="approval") as refused:
        lab.as_agent("a").runtime_overlay(exports[0], **options)
    assert lab.approve(refused.value.request_id)[0].invocation_count == 10

    for given, cause in [
        ([span("a"), span("b", -1)], r"spans\[1\].duration_us"),
        ([{"name": "a"}], r"spans\[0\].duration_us is required"),
        (export("shop", otlp(1), otlp(1) | {"endTimeUnixNano": "soon"}), r"spans\[1\].endTimeUnixNano"),
        ({"resourceSpans": 3}, "list of objects"),
        ("spans.json", "pathlib.Path"),
        ('{"resourceSpans": [', "not JSON"),
        (tmp_path / "none.json", "no file"),
        ([span("a")] * 50_001, "50,000"),
    ]:
        with pytest.raises(Refusal, match=cause):
            lab.runtime_overlay(given)


def test_a_span_of_code_that_only_a_pinned_graph_holds_is_not_mapped(open_lab):
    lab = open_lab({"a.py": "def gone(): pass\n"}, auto_refresh=False)
    (lab.root / "a.py").unlink()
    result = lab.runtime_overlay([{"name": "gone", "duration_us": 5}])
    assert (result.spans_mapped, result.spans_unmapped[0].reason) == (0, "its source is gone")
