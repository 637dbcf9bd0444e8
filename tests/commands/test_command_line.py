import json
import os
import signal
import subprocess

import pytest

from tests.repos import Clone

LINE = ("--introduction", "line")


def test_json_goes_before_or_after_the_verb_and_is_utf8_in_any_locale(repo):
    repo.remember("k", "Größe\u2028😀\x1b")
    before = repo.run("nxm", "--json", "recall", "k", env={"LC_ALL": "C"}).stdout
    assert before == repo.run("nxm", "recall", "k", "--json").stdout
    assert "Größe" in before
    assert [json.loads(line)["body"] for line in before.splitlines()] == ["Größe\u2028😀\x1b"]


def test_a_subfolder_and_dash_c_find_the_store(repo, tmp_path):
    (repo / "a/b").mkdir(parents=True)
    repo.run("nxm", "remember", "text", "--key", "k", *LINE, cwd=repo / "a/b")
    assert "**k**" in repo.doc
    assert repo.run("nxm", "-C", "alice", "-C", "a", "recall", "k", cwd=tmp_path).stdout == "text\n"
    assert repo.refusal("nxm", "-C", "nowhere", "recall", "k")["kind"] == "no_workspace"


def test_without_a_repository_or_a_store_the_error_says_what_to_run(team, home):
    assert "git init" in Clone(home).refusal("nxs", "init")["msg"]
    plain = team.clone("plain")
    for command in (("nxs", "prime"), ("nxs", "doctor"), ("nxm", "remember", "text", *LINE)):
        error = plain.refusal(*command)
        assert (error["kind"], "nxs init" in error["msg"]) == ("no_workspace", True)
    assert plain.git("status", "--porcelain") == plain.git("for-each-ref", "refs/nxs") == ""


def test_init_is_idempotent_and_works_with_no_commit_and_no_identity(home, tmp_path):
    (home / ".gitconfig").unlink()
    repo = Clone(tmp_path)
    repo.git("init", "-q")
    assert "nxm remember" in repo.run("nxs", "init").stdout
    tip = repo.tip
    assert (repo.run("nxm", "init", "--quiet").stdout, repo.tip) == ("", tip)
    names = {"LOGNAME": "login"}
    for variable in ("LOGNAME", "NXS_ACTOR", "NXM_ACTOR"):
        names[variable] = f"<{variable}>\nx"
        author = repo.json("nxm", "remember", variable, *LINE, env=names)["author"]
        assert author == names[variable]
    repo.fsck()


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root, to chown")
def test_another_users_repository_is_left_to_gits_judgement(repo):
    os.chown(repo.path, 12345, -1)
    assert "safe.directory" in repo.refusal("nxs", "prime")["msg"]
    repo.git("config", "--global", "safe.directory", "*")
    repo.run("nxm", "remember", "text", *LINE)


def test_usage_errors_exit_2_in_the_envelope(repo):
    assert repo.refusal("nxm", "recall", "--nope", code=2)["kind"] == "validation"
    assert repo.refusal("nxs", code=2)["kind"] == "validation"
    assert "--check" in repo.refusal("nxm", "doc", "--staged", code=2)["msg"]
    done = repo.run("nxm", "remember", "--force is banned", *LINE, code=2)
    assert (done.stdout, "after '--'" in done.stderr) == ("", True)
    assert repo.run("nxm", "remember", *LINE, "--", "--json").stdout.startswith("remembered")


def test_slips_get_a_pointer(repo):
    assert "try `nxs sync`" in repo.refusal("nxm", "sync", code=2)["msg"]
    assert "whole ids" in repo.run("nxm", "remember", "text", *LINE, "--refs", "7k3q").stderr
    repo.ws.hooks.install(sync=True)
    assert "--sync was on" in repo.run("nxs", "hooks", "install").stderr


def test_a_miss_suggests_near_keys(repo):
    repo.remember("auth-jwt")
    assert "did you mean auth-jwt?" in repo.run("nxm", "recall", "auth-jtw", code=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_or_stdin_loses_its_bom_crlf_and_final_newlines(repo, encoding):
    data = " ä\r\nb\r\n\r\n".encode(encoding)
    path = repo.write("note", data)
    assert repo.json("nxm", "remember", "--file", path, *LINE)["body"] == " ä\nb"
    assert repo.json("nxm", "remember", "-", *LINE, stdin=data)["body"] == " ä\nb"
    assert repo.run("nxm", "memories").stdout.endswith("  ä …\n")


def test_bad_input_files_are_refused(repo):
    for args, stdin, cause in [
        (["-"], b"\xe4", "not valid UTF-8"),
        (["-"], "ab".encode("utf-16-le"), "UTF-16 without a BOM"),
        (["--file", "/dev/zero"], None, "more than the limit"),
        (["--file", "nope"], None, "No such file"),
        (["text", "--file", "README"], None, "give the text once"),
        ([], None, "give the text once"),
    ]:
        assert cause in repo.refusal("nxm", "remember", *args, *LINE, stdin=stdin)["msg"]
    assert "ISO 8601" in repo.refusal("nxm", "remember", "x", *LINE, env={"NXS_NOW": "soon"})["msg"]


def test_control_characters_are_escaped_on_a_terminal_and_exact_in_a_pipe(repo):
    pty = pytest.importorskip("pty")
    repo.remember("k", "a\x1b[2Jb\rc")
    assert repo.run("nxm", "recall", "k").stdout == "a\x1b[2Jb\rc\n"
    screen, terminal = pty.openpty()
    subprocess.run(["nxm", "recall", "k"], cwd=repo.path, stdout=terminal, check=True)
    assert os.read(screen, 100) == b"a\\x1b[2Jb\\rc\r\n"
    os.close(screen)
    os.close(terminal)


def test_a_closed_pipe_and_ctrl_c_leave_no_traceback(repo, request):
    repo.remember("k", "x" * 500_000)
    assert repo.run("sh", "-c", "nxm recall k | head -c 1").stderr == ""
    os.mkfifo(repo / "fifo")
    command = ["nxm", "remember", "--file", "fifo", *LINE]
    # A shell's background job ignores Ctrl-C, and passes that on unless it has a handler.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with subprocess.Popen(command, cwd=repo.path, stderr=subprocess.PIPE) as process:
        with open(repo / "fifo", "w"):  # Returns once the program has opened its end.
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"interrupted", 130)


def test_the_config_is_untrusted(repo, tmp_path):
    for text, verb, cause in [
        ("[sync", "sync", "not valid TOML"),
        ("[prime]\nbudget = true", "prime", "whole number"),
        ('[sync]\nref = "refs/heads/main"', "sync", '"nxs" or "branch"'),
    ]:
        repo.write(".nxs/config.toml", text)
        assert cause in repo.refusal("nxs", verb)["msg"]
    assert repo.ws.prime().count == 0, "a setting that prime does not use does not stop it"
    assert not repo.ws.doctor().ok
    repo.write(".nxs/config.toml", '\ufeff[document]\r\npath = "../x"\r\n')
    assert "no setting document.path" in repo.run("nxm", "remember", "x", *LINE).stderr
    repo.init(sync_ref="branch")
    assert 'path = "../x"' in (repo / ".nxs/config.toml").read_text()
    (repo / ".nxs").rename(tmp_path / "outside")
    (repo / ".nxs").symlink_to(tmp_path / "outside")
    assert "symlink" in repo.refusal("nxs", "init")["msg"]
