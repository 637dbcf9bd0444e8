"""What could hide or forge something is spelled out for agents and lists, and stored exactly."""

import re

import pytest

from gitstore.base.visible import visible

HIDDEN = "\x1b[2J\u202e\U000e0041\u2066\U000e0101\U000e0102"
ANY_HIDDEN = f"[{HIDDEN.replace('[2J', '')}]"


@pytest.mark.parametrize(
    "text",
    ["👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3", "שלום\u200f می\u200cخواهم", "a\tb\nc", "葛\U000e0100"],
)
def test_emoji_and_other_scripts_stay_intact(text):
    flag = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    assert visible(text + flag) == text + flag


def test_no_listing_passes_them_on_and_recall_and_json_are_exact(repo):
    key = "k\u202e\U000e0041"
    with repo.ws.log.write() as tx:
        tx.writer = tx.writer._replace(name=f"eve{HIDDEN}\nforged line")
        values = {"body": f"word {HIDDEN}", "introduction": f"line {HIDDEN}"}
        tx.put("memory", key, "remember", values)
        tx.put("board", "i.1", "create", {"title": f"title {HIDDEN}"})
        tx.put("chat", "m.1", "send", {"body": f"text {HIDDEN}", "to": "alice"})
    listings = (
        *("nxs prime", "nxm index", "nxm memories", "nxm search word", "nxm context word"),
        *(f"nxm history {key}", "nxf list", "nxf show i.1", "nxc inbox", "nxc show m.1"),
    )
    for command in listings:
        printed = repo.run(*command.split()).stdout
        assert "\\u202e" in printed, command
        assert not re.search(f"{ANY_HIDDEN}|\nforged", printed), command
    assert not re.search(ANY_HIDDEN, repo.ws.prime().text)
    assert repo.run("nxm", "recall", key).stdout == f"word {HIDDEN}\n"
    assert repo.json("nxs", "prime")["memories"][0]["introduction"] == f"line {HIDDEN}"
    assert f"line {HIDDEN}" in repo.run("nxm", "doc").stdout
