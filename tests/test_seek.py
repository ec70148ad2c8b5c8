import numpy as np
import pytest
from repos import SHOP, commit_all, git, write

from m1nd_lab.retrieval.models import FALLBACK_MODEL, embedder_for

TUNNEL = {
    "net.py": 'def xq1():\n    """TLS encrypted tunnel."""\ndef xq2():\n    """Bake bread with flour."""\n',
    "ui.py": 'def xq3():\n    """Paint the button blue."""\ndef pk():\n    """Read a CSV file."""\n',
}


def test_split_identifiers_and_word_forms_match(open_lab):
    lab = open_lab({"a.py": "class PasswordHasher: pass\ndef parseHTTPHeader(): pass\ndef unrelated(): pass"})
    assert lab.seek("where are passwords hashed")[0].label == "PasswordHasher"
    assert lab.seek("parsing http headers")[0].label == "parseHTTPHeader"


def test_a_definition_ranks_above_its_uses_and_tests(shop):
    assert shop.seek("checkout")[0].node_id == "file::shop/checkout.py::fn::checkout"


def test_a_long_question_works_like_a_short_one(shop):
    report = "Since last week our customers in several regions complain that the sales tax for their country is off. "
    assert shop.seek(report * 20)[0].label == "rate"


def test_seek_follows_edits(shop):
    assert not shop.seek("voucher")
    write(shop.root, {"shop/tax.py": "def redeem_voucher(): pass"})
    assert shop.seek("voucher")[0].label == "redeem_voucher"


def test_filters_and_the_reasons_for_nothing(shop):
    assert {hit.node_type for hit in shop.seek("cart", node_types=["class"])} == {"class"}
    assert {hit.file_path for hit in shop.seek("checkout", scope="tests")} == {"tests/test_checkout.py"}
    assert "removed every node" in shop.seek("cart", node_types="struct").filtering_reason
    assert "min_score" in shop.seek("zebra").filtering_reason
    budgeted = shop.seek("cart", token_budget=200)
    assert (len(budgeted), budgeted.truncated) == (1, True)


def test_without_a_model_it_says_so(open_lab, tmp_path):
    for model, status in (("off", "off"), (write(tmp_path / "no-model", {"x": ""}), "unavailable")):
        found = open_lab(SHOP, model=model).seek("tax")
        assert (found[0].file_path, found.embeddings_used) == ("shop/tax.py", False)
        assert status in found.what_is_missing[0]


def test_a_model2vec_folder_matches_without_a_shared_word(open_lab, tmp_path):
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models

    words = ["[UNK]", "tunnel", "channel", "bread", "button"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, unk_token="[UNK]"))
    StaticModel(np.eye(4, dtype=np.float32)[[0, 1, 1, 2, 3]], tokenizer).save_pretrained(tmp_path / "model")
    assert [hit.label for hit in open_lab(TUNNEL, model=tmp_path / "model").seek("channel")] == ["xq1"]


def test_a_transformers_word_table_serves_as_a_model(open_lab):
    embedder = embedder_for(FALLBACK_MODEL)
    embedder.start()
    embedder._loader.join()
    if not embedder.loaded():
        pytest.skip(f"the model is {embedder.status}")
    lab = open_lab(TUNNEL, model=FALLBACK_MODEL)
    found = lab.seek("secure channel")
    assert (found[0].label, found[0].score_breakdown.lexical, found.embeddings_used) == ("xq1", 0, True)
    assert not lab.seek("zzqx wibble")


def test_a_file_named_for_the_subject_and_built_for_linux_comes_first(open_lab):
    source = "void start_thread(void) {}\n"
    lab = open_lab({"win/thread.c": source, "unix/thread.c": source, "unix/misc_thread_stuff.c": source})
    assert lab.seek("start a thread")[0].file_path == "unix/thread.c"


def test_help_sends_a_traceback_to_trace(shop):
    text = '  File "/srv/shop/cart.py", line 12, in total\nTypeError: unsupported operand'
    assert shop.help(error_text=text).next_call == {"tool": "trace", "arguments": {"error_text": text}}


def test_recent_commits_reorder_equal_hits_and_bring_in_no_other(open_lab):
    source = "def send_invoice(): pass\n"
    lab = open_lab({"aa.py": source, "bb.py": source, "cc.py": "def other(): pass\n"})
    assert [(hit.file_path, hit.score_breakdown.temporal_recency) for hit in lab.seek("invoice")] == [
        ("aa.py", None),
        ("bb.py", None),
    ]
    commit_all(lab.root)
    write(lab.root, {"bb.py": source + "\n", "cc.py": "def another(): pass\n"})
    git(lab.root, "commit", "-qam", "Edit")
    commit_all(write(lab.root, {"aa.py": source + "\n"} | {f"bulk/{number}.txt": "" for number in range(30)}))
    recencies = [(hit.file_path, hit.score_breakdown.temporal_recency) for hit in lab.seek("invoice")]
    assert recencies == [("bb.py", 1), ("aa.py", 0.986)]


CHATTER = """Thanks for this project! Yesterday my colleague upgraded her laptop, and our nightly tests broke.

{}

Any workaround would be appreciated, see https://example.com/forum/render/widget. This blocks our deploy, sadly.
"""
REPORTED = {
    "app/cache.py": "class Cache:\n    def load(self):\n        return expire()\ndef expire():\n    raise Gone\n",
    "app/config.py": "class Config:\n    def load(self): pass\n",
    "app/session.py": "def refresh_token(cookie): pass\ndef sign_cookie(): pass\n",
    "app/widget.py": "def render():\n    pass  # Thanks to a colleague: a nightly workaround for laptop deploys\n",
    "tests/test_session.py": "def test_refresh_token_signs_cookie(): pass\n",
}
TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/cache.py", line 3, in load
    return expire()
  File "/srv/app/cache.py", line 5, in expire
    raise Gone
Gone"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_pasted_report_is_ranked_by_what_it_says_of_the_code(open_lab, newline):
    lab = open_lab(REPORTED)
    for middle, label in {
        "The session token is not refreshed.": "refresh_token",
        "`Config.load()` hangs.": "Config.load",
        "I suspect /opt/site/app/config.py.": "config.py",
        TRACEBACK: "expire",
    }.items():
        assert lab.seek(CHATTER.format(middle).replace("\n", newline))[0].label == label


def test_symbols_that_crowd_one_line_are_found_by_their_own_names(open_lab):
    line = "".join(f"func step{number}() {{}};" for number in range(30))
    lab = open_lab({"made.go": f"package p; {line} func refund() {{}}\n"})
    assert [hit.label for hit in lab.seek("refund", node_types="function", min_score=0.3)] == ["refund"]
