"""client.py SOCKET SCRIPT [ARG ...]: stands on PATH for a program that a hook or a script starts.

It imports only what is built into Python, and so starts in a tenth of the program's time.
"""

import _socket
import marshal
import os
import sys


def ask(connection, args, cwd, env, streams):
    """The id of the process that runs the command, or 0 if the server declines.

    What the connection gives after that, until it ends, is the exit code.
    """
    with open("/proc/self/status", "rb") as status, open("/proc/self/limits", "rb") as limits:
        umask = int(status.read().partition(b"Umask:")[2].split()[0], 8)
        request = marshal.dumps((args, cwd, dict(env), umask, limits.read()))
    descriptors = b"".join(stream.to_bytes(4, sys.byteorder) for stream in streams)
    rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)
    connection.sendmsg([len(request).to_bytes(4)], [rights])
    connection.sendall(request)
    return int(connection.recv(10, _socket.MSG_WAITALL))


def main(address, *args):
    try:
        for stream in range(3):
            os.fstat(stream)
        cwd = os.getcwd()
    except OSError:  # A closed stream or a deleted folder cannot be handed over.
        os.execv(args[0], args)
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(address)
    if not ask(connection, [*args], cwd, os.environ, range(3)):
        os.execv(args[0], args)
    code = int(connection.recv(10, _socket.MSG_WAITALL))
    os._exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    main(*sys.argv[1:])
