"""A terminal program that behaves like a coding agent, and follows a script.

For the message `pstack-pair VERB PATH` it runs `VERB-NAME.sh`, or else `VERB.sh`, from the folder
in $STANDIN. The script's exit code says how it goes on: 0 idle, 10 working, 20 at a dialog,
30 dead. It notes its arguments and all that it is sent in that folder too.
"""

import atexit
import json
import os
import select
import subprocess
import sys
import termios
import tty

FOLDER = os.environ["STANDIN"]
KIND, *ARGS = sys.argv[1:]
RULE = "─" * 30
FOOTERS = {
    "idle": "? for shortcuts",
    "working": "Thinking (3s • esc to interrupt)",
    "blocked": "Do you want to proceed?\n❯ 1. Yes\n  2. No\nesc to cancel",
    "trust": "Trust this folder?\n› 1. Trust and continue\n  2. Back\nenter continue · esc back",
}


def note(name, value):
    with open(f"{FOLDER}/{name}", "a") as file:
        file.write(json.dumps(value) + "\n")


def flag(name):
    return os.path.exists(f"{FOLDER}/{name}")


def draw(state, typed):
    hint = "\x1b[2mAsk Codex to do anything\x1b[0m"
    prompt = "" if state in ("blocked", "trust") else f"{RULE}\n> {typed or hint}\n{RULE}\n"
    text = f"\x1b]2;{state}\x07\x1b[2J\x1b[H{KIND} stand-in\n{prompt}{FOOTERS[state]}"
    os.write(1, text.replace("\n", "\r\n").encode())


def start_script(line):
    _, verb, path = line.split(" ", 2)
    path = path.rpartition(" read and follow ")[2]
    store = path if verb == "STOP" else os.path.dirname(os.path.dirname(path))
    name = os.path.basename(path).removesuffix(".md")
    script = f"{verb}-{name}.sh" if flag(f"{verb}-{name}.sh") else f"{verb}.sh"
    with open(f"{FOLDER}/output", "a") as output:
        return subprocess.Popen(
            ["sh", "-e", f"{FOLDER}/{script}"],
            env={**os.environ, "STORE": store, "FILE": path, "NAME": name},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )


def main():
    if "Reply with exactly: OK" in ARGS:
        note("preflights", [KIND, *ARGS])
        # The real ones would report their state to the pane that these variables name.
        if any(name in os.environ for name in ("HERDR_ENV", "HERDR_PANE_ID", "REX_BLOCK")):
            sys.exit("this run would pass for the agent in the master's pane")
        sys.exit("fetch failed" if flag(f"{KIND}-is-down") else print("OK"))
    note("starts", {"kind": KIND, "args": ARGS, "cwd": os.getcwd()})
    note("environments", {name: os.environ.get(name) for name in ("PATH", "XDG_STATE_HOME")})
    if flag("crashes"):
        sys.exit("error: unknown option")
    atexit.register(termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    state = "trust" if flag("untrusted") else "idle"
    typed, waiting, script, drawn = b"", [], None, None
    drops_enter = flag("drops-enter")
    while True:
        if script and script.poll() is not None:
            if script.returncode == 30:
                return
            state = {10: "working", 20: "blocked"}.get(script.returncode, "idle")
            script = None
        if waiting and not script:
            state, script = "working", start_script(waiting.pop(0))
        if drawn != (drawn := (state, typed)):
            draw(state, typed.decode(errors="replace"))
        if not select.select([0], [], [], 0.03)[0]:
            continue
        if not (keys := os.read(0, 65536)):
            return
        if state in ("trust", "blocked"):
            note("dialog-keys", keys.decode())
            if keys == b"\x1b":
                return
        else:
            if keys.endswith(b"\x1b"):
                keys, state = keys[:-1], "idle"
            typed += keys.replace(b"\x1b[200~", b"").replace(b"\x1b[201~", b"")
            typed = typed.rpartition(b"\x15")[2]
            if typed.endswith(b"\r") and drops_enter:
                typed, drops_enter = typed[:-1], False
            elif typed.endswith(b"\r"):
                line, typed = typed.decode().strip(), b""
                if line in ("/exit", "/quit"):
                    return
                if line:
                    note(f"{KIND}-prompts", line)
                    waiting.append(line)


main()
