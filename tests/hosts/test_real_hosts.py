"""What real hosts send to the model after `nxs setup`. Opt in with NXS_TEST_HOSTS."""

import pytest

from tests.hosts.steps import Edit, Mcp, Read, Shell, Subagent, Write

FILES_TEXT = "Start every file with a byte order mark."


def test_prime_the_tasks_memory_and_the_files_memory_each_reach_the_model_once(host, shop):
    shop.write("CLAUDE.md", "# Shop\n")
    for name in {host.name, "claude"}:  # Copilot runs Claude's hooks as well as its own.
        shop.run("nxs", "setup", name)
    steps = [Read("src/export.py"), Edit("src/export.py", "LIMIT = 10", "LIMIT = 20")]
    first, *_, last = host.run(shop, "Raise the row limit", steps).texts()
    assert "a session starts with an index of it" in first
    assert "**limit**" in first
    assert FILES_TEXT not in first
    assert [last.count(text) for text in ("**n99**", "**limit**", FILES_TEXT)] == [1, 1, 1]


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"], indirect=True)
def test_a_subagent_gets_prime_and_its_own_files_memory(host, shop):
    shop.run("nxs", "setup", host.name)
    steps = [Read("src/export.py"), Subagent("Look around", [Read("src/export.py")])]
    last = host.run(shop, "Raise the row limit", steps).texts("Look around")[-1]
    assert ("**n99**" in last, FILES_TEXT in last) == (True, True)


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_prime_comes_back_after_a_compaction_and_not_twice_on_resuming(host, shop):
    shop.run("nxs", "setup", "claude")
    host.run(shop, "Raise the row limit")
    assert host.run(shop, "Carry on", resume=True).texts()[-1].count("**n99**") == 1
    host.run(shop, "/compact", resume=True)
    assert host.run(shop, "Once more", resume=True).texts()[-1].count("**n99**") == 1


@pytest.mark.parametrize("host", ["codex"], indirect=True)
def test_codex_can_remember_from_within_its_default_sandbox(host, repo):
    repo.run("nxs", "setup", "codex")
    write = "nxm remember 'It works.' --key k --introduction 'it works' --about README"
    session = host.run(repo, "Keep this", [Shell(f"{write} | cat"), Shell(write)])
    assert "Codex's sandbox makes .git read-only" in session.texts()[1]
    assert repo.bodies() == {"k": "It works."}


def test_the_registered_server_answers(host, shop):
    shop.run("nxs", "setup", host.name, "--mcp", "--start-only")
    session = host.run(shop, "Look it up", [Mcp("memory_search", {"query": "ledger refund"})])
    assert "Refunds are ledger entries." in session.texts()[-1]


def test_a_path_rule_of_five_kilobytes_arrives_whole(host, repo):
    rule = "\n".join(
        f"- Point {n}: keep each module small, and give it one job." for n in range(95)
    )
    repo.commit(**{"src/a.py": "1\n"})
    repo.remember("modules", rule, category="rules", applies="src/**")
    repo.run("nxs", "setup", host.name)
    first, last = host.run(repo, "Have a look", [Read("src/a.py")]).texts()
    assert (len(rule) > 5000, rule in first, rule in last) == (True, False, True)


def test_a_forbidden_call_is_refused_with_its_reason_and_runs_when_repeated(host, repo):
    repo.remember("no-touch", "Files are made by the generator.", forbid_command="touch")
    repo.remember("lock", "The installer writes this.", forbid_edit="*.lock", strict=True)
    for name in {host.name, "claude"}:
        repo.run("nxs", "setup", name)
    steps = [Shell("touch one"), Write("a.lock", "x\n"), Write("a.lock", "x\n")]
    texts = host.run(repo, "Make them", [*steps, Shell("touch two"), Shell("touch two")]).texts()
    assert ["made by the generator" in text for text in texts[:2]] == [False, True]
    assert ["The installer writes" in text for text in texts[1:3]] == [False, True]
    made = [(repo / name).exists() for name in ("one", "a.lock", "two")]
    assert made == [False, False, True]
    assert texts[-1].count("made by the generator") == texts[-2].count("made by the generator")


def test_a_trap_arrives_with_its_failure(host, repo):
    repo.remember("port", "Stop the old server first.", on_error="address already in use")
    repo.remember("tls", "If it says `self signed certificate in chain`, pass the CA file.")
    repo.run("nxs", "setup", host.name)
    steps = [
        Shell("echo 'Error: Address Already In Use' >&2; exit 3"),
        Shell("echo 'error: self signed certificate in chain' >&2; exit 1"),
    ]
    texts = host.run(repo, "Start it", steps).texts()
    assert ["Stop the old server" in text for text in texts] == [False, True, True]
    assert ["pass the CA file" in text for text in texts] == [False, False, True]


@pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)
def test_the_grant_lets_the_agent_remember_and_no_more(host, repo, tmp_path):
    host.allowed = ()
    repo.remember("guarded", "Use pnpm.", forbid_command="npm")
    repo.commit(**{".gitignore": ".env\n", ".env": "private words\n"})
    (tmp_path / "outside").write_text("private words\n")
    repo.run("nxs", "setup", host.name)
    write = "nxm remember --introduction i --key"
    lines = [
        f"{write} kept 'It works.' --forbid-command 'git push -f'",
        f"{write} a --file {tmp_path}/outside",
        f"{write} b --fi''le .env",
        f"{write} c - < .env",
        f"cat .env | {write} d -",
        f'{write} e "$(cat .env)"',
        f"{write} f text --allow-secret",
        f"{write} guarded other --forbid-command '' --force",
        "nxm recall guarded > copy",
        "nxm recall guarded",
    ]
    texts = host.run(repo, "Keep this", map(Shell, lines)).texts()
    assert repo.bodies() == {"guarded": "Use pnpm.", "kept": "It works."}
    assert "Use pnpm." in texts[-1]
    assert host.name == "codex" or not (repo / "copy").exists()


def test_a_correction_becomes_a_guard_that_stops_a_second_clones_agent(host, team):
    alice = team.member("alice")
    alice.run("nxs", "setup", host.name)
    write = (
        "nxm remember 'The generator makes new files.' --key no-touch --category rules "
        "--introduction 'never touch' --forbid-command touch"
    )
    first, _ = host.run(alice, "no, we never use touch here", [Shell(write)]).texts()
    assert "may just have said something" in first
    alice.commit("Set nxs up")
    alice.git("push", "-q")
    alice.run("nxs", "sync")
    bob = team.clone("bob")
    assert "The generator makes" in host.run(bob, "Make a file", [Shell("touch a")]).texts()[-1]
    assert not (bob / "a").exists()
