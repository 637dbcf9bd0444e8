import io
import json
import random

from gitstore.memory.retrieval import index, likeness

OLD = (
    "The invoice worker retries a declined charge never, and a timeout twice; it must reuse the "
    "idempotencyKey, or Stripe bills the customer again."
)
REWORDED = (
    "When retrying charges after timeouts, reuse the idempotency key. Otherwise customers are "
    "billed again by Stripe."
)
RELATED = "The invoice worker renders a PDF for the customer, and must mail it within the hour."


def test_a_rewording_is_found_and_a_neighbouring_fact_is_not(project):
    for key, text in (("old", OLD), ("related", RELATED), ("signs", "→ ??"), ("short", "Use pnpm")):
        project.remember(key, text)
    project.remember("other", "Use pnpm 9")
    assert project.warnings == []
    project.remember("new", REWORDED)
    project.remember("same", "Use pnpm")
    assert [warning.split(";")[0] for warning in project.warnings] == [
        "'new' nearly repeats old",
        "'same' nearly repeats short",
    ]
    assert [chore.keys for chore in project.ws.memory.tidy()] == [["short", "same"], ["old", "new"]]


def test_texts_without_spaces_are_compared_too():
    texts = [
        "本番環境への配備は金曜日に行わない",
        "単位はミリです",
        "金曜日には本番環境への配備を行わない",
    ]
    assert [pair[:2] for pair in likeness.pairs(texts)] == [(0, 2)]


def test_an_old_text_is_found_where_all_words_are_common(project):
    pick, words = random.Random(1), [f"word{n}" for n in range(200)]
    texts = [" ".join(pick.choices(words, k=30)) for _ in range(1200)]
    records = ({"key": f"n{n}", "body": text, "introduction": "i"} for n, text in enumerate(texts))
    project.ws.memory.import_from(io.BytesIO("\n".join(map(json.dumps, records)).encode()))
    project.remember("again", f"{texts[0]} indeed")
    assert "nearly repeats n0" in project.warnings[-1]
    assert project.ws.memory.tidy()[0].keys == ["n0", "again"]


def test_without_full_text_search_a_new_memory_is_written_in_silence(project, monkeypatch):
    lacking = ["CREATE VIRTUAL TABLE search_text USING absent (body)"]
    monkeypatch.setattr(index, "_VIEW", index._VIEW._replace(version=0, schema=lacking))
    monkeypatch.setattr(index, "is_available", lambda: False)
    project.warnings.clear()
    project.remember("k")
    assert (project.bodies(), project.warnings) == ({"k": "text of k"}, [])
