"""Does one kind of work over and over, and prints each step's name once it is acknowledged."""

import io
import json
import sys

from gitstore import Workspace

BATCH = 60  # Enough objects to take the path that writes a pack.


def text_of(name):
    return f"the text of {name}"


def main(kind, prefix, rounds):
    ws = Workspace.open(warn=lambda text: print(text, file=sys.stderr))
    peer = Workspace.open("../bob") if kind == "sync" else None
    for number in range(int(rounds)):
        name = f"{prefix}-{number}"
        if kind == "import":
            fields = {"body": text_of(name), "introduction": name, "category": "rules"}
            lines = (json.dumps({"key": f"{name}/{n}", **fields}) for n in range(BATCH))
            ws.memory.import_from(io.BytesIO("\n".join(lines).encode()))
        else:
            writer = peer if peer and number % 2 else ws
            writer.memory.remember(text_of(name), key=name, introduction=name, category="rules")
        print(name, flush=True)
        if peer:
            (peer if number % 2 else ws).sync()


if __name__ == "__main__":
    main(*sys.argv[1:])
