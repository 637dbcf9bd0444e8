"""`herdr` and `rex`, as far as they are documented. Any other call is refused and noted.

The panes are those of the test's tmux, so that real shells and processes run in them.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time

FOLDER = os.environ["STANDIN"]
PROGRAM, *ARGS = sys.argv[1:]
KEYS = {"esc": "Escape", "escape": "Escape", "enter": "Enter", "ctrl+d": "C-d", "ctrl+u": "C-u"}
# Some of those that Herdr 0.8.2 knows. It has neither muse nor prime-agent.
KINDS = ("pi", "claude", "codex", "gemini", "devin", "opencode", "copilot")
PANE = r"(w\d:p\d+)"
CALLS = []


def call(program, form):
    """`form` has one word for each argument: a pattern, PANE, or `...` for all that remain."""

    def register(function):
        CALLS.append((program, form.replace("PANE", PANE).split(), function))
        return function

    return register


def tmux(*args):
    done = subprocess.run(["tmux", *args], capture_output=True, text=True)
    return done.stdout.removesuffix("\n")


def target(pane):
    return "%" + re.search(r"\d+$", pane)[0]


def current(pane):
    """A pane's id. A test moves one to the workspace w2 with the flag `moved-%N`."""
    workspace = 2 if os.path.exists(f"{FOLDER}/moved-{target(pane)}") else 1
    return f"w{workspace}:p{target(pane)[1:]}"


def show(pane, layout):
    # The old id of a pane that was moved lasts until the server restarts.
    if PROGRAM == "herdr" and pane != current(pane) and os.path.exists(f"{FOLDER}/restarted"):
        fail("pane_not_found")
    wanted = f"#{{==:#{{pane_id}},{target(pane)}}}"
    shown = tmux("list-panes", "-a", "-f", wanted, "-F", layout)
    return shown or fail("pane_not_found")


def foreground(pane):
    shell = show(pane, "#{pane_pid}")
    done = subprocess.run(["ps", "-o", "tpgid=", "-p", shell], capture_output=True, text=True)
    return int(shell), int(done.stdout)


def reply(result):
    print(json.dumps({"id": "cli", "result": result} if PROGRAM == "herdr" else result))


def fail(code):
    sys.exit(json.dumps({"id": "cli", "error": {"code": code, "message": code.replace("_", " ")}}))


def new_pane(verb, cwd, options=()):
    """Its shell has the server's environment and each `--env`, and nothing of the caller's."""
    if set(options[::2]) - {"--env"} or not all("=" in each for each in options[1::2]):
        refuse()
    os.chdir(cwd)
    shell = ["/usr/bin/env", tmux("show-environment", "-g", "PATH"), *options[1::2], "sh", "-i"]
    return tmux(*verb, "-d", "-P", "-F", "#{pane_id}", *shell)[1:]


def herdr_pane(verb, cwd, options, workspace):
    number = new_pane(verb, cwd, options)
    if workspace == "w2":
        open(f"{FOLDER}/moved-%{number}", "w").close()
    return {"pane_id": current(number)}


def type_line(pane, text):
    tmux("send-keys", "-t", target(pane), "-l", text, ";", "send-keys", "-t", target(pane), "Enter")


def names():
    """Each name that was given, with its pane and the process that it lasts for."""
    found = {}
    for entry in os.listdir(FOLDER):
        if entry.startswith("name-"):
            with open(f"{FOLDER}/{entry}") as file:
                pane, pid = json.load(file)
            found[entry.removeprefix("name-")] = current(pane), pid
    return found


def holder(name):
    """The pane of the live agent that has this name."""
    try:
        return agent(name)["pane_id"]
    except SystemExit:
        return None


def agent(wanted):
    """By its name, or by the current id of its pane."""
    named = names()
    pane, owner = named.get(wanted, (wanted, None))
    if not re.fullmatch(PANE, pane) or pane != current(pane):
        fail("agent_not_found")
    terminal, title = show(pane, "#{pane_tty} #{pane_title}").split(" ", 1)
    ps = ["ps", "-ww", "-t", terminal, "-o", "pid=", "-o", "tpgid=", "-o", "args="]
    listed = subprocess.run(ps, capture_output=True, text=True).stdout
    running = re.search(r"(?m)^ *(\d+) +\1 .*agent\.py (\S+)", listed)
    if not running or owner not in (None, int(running[1])):
        fail("agent_not_found")
    seat = pane, int(running[1])
    status = {"idle": "done", "working": "working", "blocked": "blocked", "trust": "blocked"}
    return {
        "agent_status": status.get(title, "unknown"),
        "agent": running[2],
        **next(({"name": name} for name, place in named.items() if place == seat), {}),
        "pane_id": pane,
        "tab_id": f"{pane[:2]}:t1",
        "workspace_id": pane[:2],
        "terminal_id": "t",
        "focused": False,
        "revision": 1,
    }


@call("herdr", r"agent help")
def agent_help():
    print(f"herdr agent commands:\n  kinds: {'|'.join(KINDS)}", file=sys.stderr)


@call("herdr", r"agent rename (\S+) --clear")
def clear_name(name):
    found = agent(name)
    os.remove(f"{FOLDER}/name-{name}")
    reply({"type": "agent_info", "agent": found})


@call("herdr", r"agent rename PANE ([a-z][a-z0-9_-]{0,31})")
def rename(pane, name):
    found = agent(pane)
    if holder(name) not in (None, pane):
        fail("agent_name_taken")
    if "name" in found:
        os.remove(f"{FOLDER}/name-{found['name']}")
    with open(f"{FOLDER}/name-{name}", "w") as file:
        json.dump([pane, foreground(pane)[1]], file)
    reply({"type": "agent_info", "agent": {**found, "name": name}})


@call("herdr", r"pane get PANE")
def get_pane(pane):
    show(pane, "#{pane_id}")
    reply({"type": "pane_info", "pane": {"pane_id": current(pane)}})


@call("herdr", r"pane split --pane PANE --direction (right|down) --cwd (.+) --no-focus ...")
def split(pane, direction, cwd, *options):
    verb = ["split-window", "-h" if direction == "right" else "-v", "-t", show(pane, "#{pane_id}")]
    reply({"type": "pane_info", "pane": herdr_pane(verb, cwd, options, current(pane)[:2])})


@call("herdr", r"tab create --workspace (w\d) --cwd (.+) --label .+ --no-focus ...")
def tab(workspace, cwd, *options):
    reply({"type": "tab_created", "root_pane": herdr_pane(["neww"], cwd, options, workspace)})


@call("herdr", r"pane layout --pane PANE")
def layout(pane):
    width, height = map(int, show(pane, "#{pane_width} #{pane_height}").split())
    panes = [{"pane_id": current(pane), "rect": {"width": width, "height": height}}]
    reply({"type": "pane_layout", "layout": {"panes": panes}})


def starts():
    return os.path.getsize(f"{FOLDER}/starts") if os.path.exists(f"{FOLDER}/starts") else 0


@call("herdr", r"agent start (\S+) --kind (\S+) --pane PANE --timeout (\d+) -- ...")
def start(name, kind, pane, timeout, *args):
    if not 3001 <= int(timeout) <= 300000:
        refuse()
    if kind not in KINDS:
        print(f"unsupported interactive agent kind: {kind}", file=sys.stderr)
        sys.exit(2)
    if re.search("[\x00-\x1f\x7f]", "".join(args)):
        fail("invalid_agent_argument")
    if holder(name):
        fail("agent_name_taken")
    if pane != current(pane):
        fail("agent_pane_not_found")
    if len(set(foreground(pane))) > 1:
        fail("agent_pane_busy")
    tmux("select-pane", "-t", target(pane), "-T", "starting")
    before = starts()
    type_line(pane, shlex.join([kind, *args]))
    while (title := show(pane, "#{pane_title}")) == "starting":
        if starts() > before and len(set(foreground(pane))) == 1:
            fail("timeout")  # Herdr does not see it die, and says this once the time is up.
        time.sleep(0.03)
    with open(f"{FOLDER}/name-{name}", "w") as file:
        json.dump([pane, foreground(pane)[1]], file)
    if title != "idle":
        fail("agent_not_ready")
    reply({"type": "agent_started", "agent": agent(name), "argv": [kind, *args]})


@call("herdr", r"agent get (\S+)")
def get(name):
    reply({"type": "agent_info", "agent": agent(name)})


@call("herdr", r"agent prompt (\S+) (.+)")
def prompt(name, text):
    if (found := agent(name))["agent_status"] == "blocked":
        fail("agent_blocked")
    type_line(found["pane_id"], text)
    reply({"type": "agent_prompted", "agent": found})


@call("herdr", r"pane send-keys PANE (esc|enter|ctrl\+[du])")
@call("rex", r"send-key -b (b\d+) (escape|enter)")
def key(pane, name):
    tmux("send-keys", "-t", target(pane), KEYS[name])


@call("herdr", r"pane read PANE --source visible --lines \d+")
@call("rex", r"capture -b (b\d+) --trim")
def read(pane):
    show(pane, "#{pane_id}")
    print(tmux("capture-pane", "-p", "-t", target(pane)))


@call("herdr", r"pane read PANE --source visible --lines \d+ --ansi")
def read_styled(pane):
    show(pane, "#{pane_id}")
    print(tmux("capture-pane", "-p", "-e", "-t", target(pane)))


@call("herdr", r"pane process-info --pane PANE")
def process_info(pane):
    info = dict(zip(("shell_pid", "foreground_process_group_id"), foreground(pane), strict=True))
    reply({"type": "pane_process_info", "process_info": info})


@call("herdr", r"pane close PANE")
@call("rex", r"block close (b\d+)")
def close(pane):
    tmux("kill-pane", "-t", target(pane))
    reply({"type": "ok"})


@call("rex", r"split -b (b\d+) --split (right|below) --focus=false -c (.+) --json")
def rex_split(block, direction, cwd):
    verb = ["split-window", "-h" if direction == "right" else "-v", "-t", target(block)]
    reply({"block_ids": [f"b{new_pane(verb, cwd)}"]})


@call("rex", r"window new -s s1 \S+ --focus=false -c (.+) --json")
def rex_window(cwd):
    reply({"block_ids": [f"b{new_pane(['neww'], cwd)}"]})


@call("rex", r"block inspect (b\d+) --json")
def inspect(block):
    reply({"session_id": show(block, "s1")})


@call("rex", r"block rename (b\d+) \S+")
def rex_rename(block):
    show(block, "#{pane_id}")


@call("rex", r"send -b (b\d+) -- (.+)")
def send(block, text):
    tmux("send-keys", "-t", target(block), "-l", text)


@call("rex", r"block call -b (b\d+) size")
def size(block):
    columns, rows = map(int, show(block, "#{pane_width} #{pane_height}").split())
    reply({"columns": columns, "rows": rows})


@call("rex", r"block call -b (b\d+) process")
def process(block):
    shell, pid = foreground(block)
    front = {"pid": pid, "name": show(block, "#{pane_current_command}"), "cwd": "/"}
    reply(
        {"foreground": front, "ancestors": [] if pid == shell else [{"pid": shell, "name": "sh"}]}
    )


@call("rex", r"block call -b (b\d+) program_status")
def program_status(block):
    # Newer than any other: one left by a process that has ended, and the shell's.
    shell, pid = foreground(block)
    records = [
        {"state": "working", "app": app, "updated_at": 9, "owner": {"pid": owner}}
        for app, owner in (("old", 1 << 30), ("sh", shell))
    ]
    if (state := show(block, "#{pane_title}")) in ("idle", "working", "blocked"):
        records.append({"state": state, "app": "agent", "updated_at": 2, "owner": {"pid": pid}})
    reply({"records": records})


def refuse():
    with open(f"{FOLDER}/undocumented", "a") as file:
        file.write(json.dumps([PROGRAM, *ARGS]) + "\n")
    print("usage: unknown call", file=sys.stderr)
    sys.exit(2)


def main():
    if os.path.exists(f"{FOLDER}/server-is-down"):
        fail("server_not_running")
    for program, words, function in CALLS:
        fixed = [word for word in words if word != "..."]
        if program == PROGRAM and (
            len(ARGS) == len(words) or len(ARGS) >= len(fixed) != len(words)
        ):
            found = [re.fullmatch(word, arg) for word, arg in zip(fixed, ARGS, strict=False)]
            if all(found):
                return function(*(g for each in found for g in each.groups()), *ARGS[len(fixed) :])
    return refuse()


main()
