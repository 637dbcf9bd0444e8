"""The boxes are laid out as Claude Code 2.1, Codex 0.177 and pi 1.10 draw them."""

import pytest

from gitstore.pair.rules.screen import holds_more_than, typed
from tests.pair.desk import refused
from tests.pair.terminal import until

RULE = "\x1b[38;5;244m" + "─" * 40 + "\x1b[39m"
BOX = f"> an earlier prompt\n{RULE}\n%s\n{RULE}\n  model · /repo\n  ? for shortcuts\n\n"
LINE = "pstack-pair REPORT /store/reports/001-work.md"


@pytest.mark.parametrize(
    ("screen", "text"),
    [
        (BOX % "\x1b[1m›\x1b[0m \x1b[2mAsk Codex to do anything\x1b[0m", ""),
        (BOX % "❯\xa0\x1b[7mr\x1b[0;2mun the tests\x1b[0m", ""),
        (BOX % "❭ \x1b[38;2;120;120;120mAsk me\x1b[39m", ""),
        (BOX % "\x1b[7m \x1b[0m", ""),
        (BOX % "❯\xa0half written\x1b[7m \x1b[0m", "half written"),
        (BOX % "❯ first line\n\n  \x1b[7m \x1b[0m", "first line"),
        (BOX % "❯ \x1b[7mx\x1b[0m", "x"),
        (BOX % "\x1b[38;5;2mgreen\x1b[39m [Pasted text #1]", "green [Pasted text #1]"),
        ("╭────────╮\n│ > boxed │\n╰────────╯", "boxed"),
        ("› one\n  two\n\n  ? for shortcuts", "one two"),
        ("› Ask Codex to do anything\n\n  ? for shortcuts", ""),
        ("> long ago\n" + "output\n" * 9, None),
    ],
)
def test_typed_text_is_told_from_a_hint(screen, text):
    assert typed(screen) == text


@pytest.mark.parametrize(
    ("screen", "more"),
    [
        (BOX % f"❯ {LINE[:20]}\n  {LINE[20:]}", False),
        (BOX % f"  {LINE[20:]}", False),
        (BOX % "❯ [Pasted text #1]", False),
        (f"┃ {LINE}", False),
        (f"code> {LINE}", False),
        (BOX % f"❯ mine\n  {LINE}", True),
        (BOX % f"❯ {LINE}m", True),
        (BOX % "❯ mine[Pasted text #1]", True),
        (f"┃ mine{LINE}", True),
    ],
)
def test_enter_is_for_our_line_alone(screen, more):
    assert holds_more_than(screen, LINE) is more


def test_a_master_whose_box_cannot_be_seen_is_left_alone(desk):
    desk.master.status, desk.master.screen = "idle", "an unknown layout"
    assert desk.finish(desk.running())["master"] == "unknown"
    assert (desk.master.prompts, desk.wait().code) == ([], 0)


def test_a_draft_in_the_sidekicks_box_is_neither_sent_nor_cleared(desk):
    unit = desk.running()
    desk.pane.screen = "> wait, first"
    with refused(3, "unsent text"):
        desk.steer(desk.draft_steer(unit), interrupt=True)
    desk.answer(unit)
    with refused(3, "unsent text"):
        desk.send(desk.brief("more"))
    assert (len(desk.pane.prompts), desk.pane.keys) == (2, [])


def test_enter_is_not_pressed_when_someone_types_at_the_same_moment(desk, monkeypatch):
    monkeypatch.setattr(desk.mux, "submits", False)
    monkeypatch.setattr(
        desk.mux, "write", lambda _, line: setattr(desk.pane, "screen", f"> {line}h")
    )
    with refused(3, "someone else has typed"):
        desk.send(desk.brief())
    assert desk.pane.keys == []


@pytest.mark.parametrize("mux", ["tmux", "herdr", "rex"])
def test_a_half_written_message_in_the_masters_pane_is_not_submitted(terminal, mux):
    def types(*keys, shown):
        terminal.tmux("send-keys", "-t", "%0", *keys)
        until(lambda: shown in terminal.tmux("capture-pane", "-p", "-t", "%0"))

    types("codex", "Enter", shown="Ask Codex")
    terminal.pose_as(mux)
    terminal.init()
    terminal.script("REPORT", "exit 10")
    for folder, text in (("plans", "# Plan"), ("reports", "status: object")):
        (terminal.store / folder / "001-design.md").write_text(text)
    types("-l", "delete the old", shown="> delete the old")
    assert terminal.pair("notify", "1")["master"] == "typing"
    types("C-u", shown="Ask Codex")
    assert terminal.pair("notify", "1")["master"] == "prompted"
    prompts = until(lambda: terminal.noted("codex-prompts"))
    assert prompts == [f"pstack-pair REPORT {terminal.store}/reports/001-design.md"]
