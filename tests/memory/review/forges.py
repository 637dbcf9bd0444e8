"""Where a team's pull requests are merged: a bare repository, or a real Gitea on loopback."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from tests.repos import Clone

PROTECT_MAIN = "! grep -q ' refs/heads/main$' || { echo 'main is protected' >&2; exit 1; }"


class BareForge:
    """Merges as a forge does: in a clone without hooks or merge drivers. A conflict fails."""

    def __init__(self, team):
        self._team = team
        self.url = team.remote.path.as_uri()
        self._desk = team.clone("forge")
        team.remote.hook("hooks/pre-receive", PROTECT_MAIN)

    def merge(self, branch, style, from_fork=False):
        desk, theirs = self._desk, "FETCH_HEAD"
        source = Clone(self._team.root / "fork.git") if from_fork else self._team.remote
        desk.git("fetch", "-q", source.path, branch)
        if style == "rebase":
            desk.git("rebase", "-q", "main", theirs)
            desk.git("checkout", "-q", "-B", "main")
        else:
            how = ["--squash"] if style == "squash" else ["--no-ff", "--no-commit"]
            desk.git("merge", "-q", *how, theirs)
            desk.git("commit", "-qm", f"{style} {branch}")
        self._team.remote.git("fetch", "-q", desk.path, "main:main")
        source.git("branch", "-qD", branch)

    def reject(self, branch):
        self._team.remote.git("branch", "-qD", branch)

    def fork(self):
        path = self._team.root / "fork.git"
        self._desk.git("clone", "-q", "--bare", "--template=", self.url, path)
        return path.as_uri()

    def close(self):
        pass


SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mailer]
ENABLED = false
[log]
LEVEL = Warn
"""
PASSWORD = "only-for-this-test"
NOBODY = 65534


class Gitea:
    def __init__(self, team, program):
        # Gitea refuses to run as root, and another user cannot enter pytest's folders.
        self._folder = folder = Path(tempfile.mkdtemp(prefix="nxs-gitea-"))
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self._host = f"127.0.0.1:{(port := free.getsockname()[1])}"
        settings = folder / "app.ini"
        settings.write_text(SETTINGS.format(port=port, folder=folder))
        options = {"env": {"HOME": str(folder), "PATH": os.defpath, "USER": "git"}, "cwd": folder}
        if os.geteuid() == 0:
            for path in (folder, settings):
                os.chown(path, NOBODY, NOBODY)
            options |= {"user": NOBODY, "group": NOBODY}
        gitea = [program, "--work-path", folder, "--config", settings]
        subprocess.run([*gitea, "migrate"], check=True, **options)
        for name in ("owner", "outsider"):
            account = ["--username", name, "--password", PASSWORD, "--email", f"{name}@example.com"]
            create = ["admin", "user", "create", "--must-change-password=false", *account]
            subprocess.run([*gitea, *create], check=True, **options)
        self._server = subprocess.Popen([*gitea, "web"], **options)
        self._founder = Clone(team.root / "founder")
        self.url = self._url_of("owner")

    def start(self):
        self._call("user/repos", {"name": "project", "default_branch": "main"})
        self._founder.git("push", "-q", self.url, "main")
        self._call("repos/owner/project/branch_protections", {"rule_name": "main"})

    def merge(self, branch, style, from_fork=False):
        pull = self._open(f"outsider:{branch}" if from_fork else branch)
        self._call(f"{pull}/merge", {"Do": style, "delete_branch_after_merge": not from_fork})

    def reject(self, branch):
        self._call(self._open(branch), {"state": "closed"}, method="PATCH")

    def fork(self):
        self._call("repos/owner/project/forks", {}, user="outsider")
        return self._url_of("outsider")

    def close(self):
        self._server.terminate()
        self._server.wait()
        shutil.rmtree(self._folder)

    def _open(self, head):
        pulls, user = "repos/owner/project/pulls", "outsider" if ":" in head else "owner"
        opened = self._call(pulls, {"head": head, "base": "main", "title": head}, user)
        return f"{pulls}/{opened['number']}"

    def _url_of(self, user):
        return f"http://{user}:{PASSWORD}@{self._host}/{user}/project.git"

    def _call(self, path, body, user="owner", method="POST"):
        """Gitea works in the background, so it may need to be asked again."""
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        url = f"http://{self._host}/api/v1/{path}"
        request = urllib.request.Request(url, json.dumps(body).encode(), headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(120):
            try:
                with direct.open(request, timeout=60) as answer:
                    return json.loads(answer.read() or "null")
            except urllib.error.URLError as error:
                last = (error, error.read() if isinstance(error, urllib.error.HTTPError) else "")
                time.sleep(0.5)
        raise AssertionError((path, last))
