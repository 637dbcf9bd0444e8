import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitstore import NxsError
from tests.importers.samples import soup


def keys(project, words, **options):
    return [hit.memory.key for hit in project.ws.memory.search(words, **options)]


def test_words_match_in_any_order_form_case_and_script(project):
    texts = {
        "pay": "Payments are retried twice.",
        "de": "Die Größe des Cafés in Łódź",
        "ja": "本番DBの単位はミリです",
        "zh": "位单数据库很大",
        "ko": "데이터베이스는 크다",
        "hi": "किताब पुरानी है",
        "ru": "Ёлка стоит дома",
        "code": "Call parse_args() on v2.1, NOT v1.2",
    }
    for key, text in texts.items():
        project.remember(key, text, introduction="-")
    expected = {
        "RETRYING payment": "pay",
        "paym": "pay",
        "twice nonsense": "pay",
        "cafe GROSSE lodz": "de",
        "単位": "ja",
        "db ﾐﾘ": "ja",
        "数据库": "zh",
        "데이터": "ko",
        "किताब": "hi",
        "елка": "ru",
        "parse_args(": "code",
        "NOT": "code",
        "v2.1": "code",
    }
    assert {words: keys(project, words) for words in expected} == {
        words: [key] for words, key in expected.items()
    }
    assert keys(project, "位単") == keys(project, "v2.2") == keys(project, "?!") == []


def test_better_matches_lead_and_all_words_are_needed_where_one_memory_has_them(project):
    project.remember("a", "Filler words. " * 30 + "We deploy rarely.", introduction="other")
    project.remember("deploy", "Deploy from main.", introduction="deploys go out from main")
    project.remember("c", "Nothing here.", introduction="we deploy on Fridays")
    for number in range(4):
        project.remember(f"noise{number}")

    assert keys(project, "deploy") == ["deploy", "c", "a"]
    assert keys(project, "deploy", limit=1) == ["deploy"]
    assert keys(project, "fridays deploy") == ["c"]


def test_paths_and_identifiers_are_found_by_their_parts_and_a_tie_by_its_path(project):
    project.write("src/billing/tax.py", "1")
    project.remember("tied", "Round half up.", about="src/billing")
    project.remember("code", "parseHttpHeader lives in the port allocator.")
    for words in ("parse_http_header", "parsehttpheader", "http header", "lib/port-allocator.ts"):
        assert keys(project, words) == ["code"], words
    assert keys(project, "src/billing/tax.py") == keys(project, "billing") == ["tied"]


def test_a_long_query_is_accepted(project):
    project.remember("a", "needle")
    assert keys(project, " ".join(f"word{n}" for n in range(5000)) + " needle") == ["a"]


def test_the_index_follows_edits_and_is_rebuilt_with_the_cache(project):
    project.remember("a", "apples")
    project.remember("b", "apples")
    assert keys(project, "apple") == ["a", "b"]
    project.remember("a", "pears")
    project.ws.memory.forget("b")
    assert (keys(project, "apple"), keys(project, "pear")) == ([], ["a"])
    project.ws.close()
    (project / ".git/nxs/cache.sqlite").unlink()
    assert keys(project, "pear") == ["a"]


def test_the_command_prints_a_snippet_around_the_match_or_the_records(project):
    memory = project.remember("long", "Lorem ipsum.\n" * 50 + "Größen zählen. " + "Dolor. " * 50)
    (line,) = project.run("nxm", "search", "grossen").stdout.splitlines()
    assert line.startswith("long  … ")
    assert "Größen zählen." in line
    assert len(line) < 130
    assert project.json("nxm", "search", "zahlen", "lorem") == [memory.as_json()]


def test_an_empty_query_and_a_negative_limit_are_refused(project):
    with pytest.raises(NxsError, match="nothing to search"):
        keys(project, " ")
    with pytest.raises(NxsError, match="limit"):
        keys(project, "a", limit=-1)


def test_punctuation_is_never_query_syntax(project):
    project.remember("a", "needle")
    marks = soup('"', "*", "(", ")", " OR ", " NOT ", "NEAR(", "key:", "^", "-", "'", max_size=8)

    @given(marks, st.sampled_from(['"', "-", "^", "("]))
    def search(noise, mark):
        assert keys(project, f"{mark}needle {noise}") == ["a"]

    search()


def test_a_text_of_characters_that_python_does_not_know_is_remembered(repo):
    assert repo.remember("new", "\U0003134b").body == "\U0003134b"


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Миграции запускаются только вручную", "исправь миграцию"),
        ("Rechnungen werden nie gelöscht", "Rechnung stornieren"),
        ("Eine Zahlung wird einmal versucht", "bitte die Zahlungen ansehen"),
        ("Ödemeler iki kez denenir", "ödeme hatası"),
        ("Fatura silinmez", "faturaları göster"),
    ],
)
def test_an_inflected_word_finds_its_other_forms(repo, text, asked):
    repo.remember("wanted", text)
    repo.remember("other", "Something else entirely.")
    assert [hit.memory.key for hit in repo.ws.memory.search(asked)] == ["wanted"]
    assert [found.key for found in repo.ws.memory.context(asked).memories] == ["wanted"]
