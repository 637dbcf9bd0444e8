"""Who owns a file, and keeping what nxs puts into a git dir open to all who may write there.

Under `core.sharedRepository` git makes its folders writable for the group, whatever the umask.
Following the folder honours that setting without reading it, which a cached read cannot afford.
"""

import contextlib
import os
import stat
import sys


def missing_permissions(path: str) -> int:
    """The bits that `path` lacks to be as open as a folder in which the group may write."""
    folder, own = os.stat(os.path.dirname(path)).st_mode, os.lstat(path).st_mode
    if sys.platform == "win32" or not folder & stat.S_IWGRP or folder & stat.S_ISVTX:
        return 0
    if stat.S_ISDIR(own):
        return folder & 0o077 & ~own
    # What its owner may not do to a file, such as write to a git object, nobody may.
    owner = own >> 6 & 0o7
    return folder & (owner << 3 | owner) & ~own


def share(path: str) -> None:
    """Give `path` its missing permissions. Only its owner can, and does so on making it."""
    if missing := missing_permissions(path):
        with contextlib.suppress(PermissionError):
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) | missing)


def make_shared_folder(path: str) -> None:
    """With any folders above it. One that exists is left as it is."""
    if not os.path.isdir(path):
        if (above := os.path.dirname(path)) != path:
            make_shared_folder(above)
        os.makedirs(path, exist_ok=True)
        share(path)


if sys.platform == "win32":
    import ctypes

    _THIS_PROCESS = ctypes.c_void_p(-4)
    _FILE = _OWNER = 1
    # The user, and the owner of what the process creates: Administrators, when it is elevated.
    _TOKEN_USER, _TOKEN_OWNER = 1, 4

    def is_mine(path: str) -> bool:
        security, free = ctypes.WinDLL("advapi32"), ctypes.WinDLL("kernel32").LocalFree
        owner, descriptor = ctypes.c_void_p(), ctypes.c_void_p()
        wanted = (ctypes.byref(owner), None, None, None, ctypes.byref(descriptor))
        if security.GetNamedSecurityInfoW(path, _FILE, _OWNER, *wanted):
            return False
        try:
            token, size = (ctypes.c_void_p * 32)(), ctypes.c_ulong()
            return bool(owner) and any(
                security.GetTokenInformation(
                    _THIS_PROCESS, kind, token, ctypes.sizeof(token), ctypes.byref(size)
                )
                and security.EqualSid(owner, ctypes.c_void_p(token[0]))
                for kind in (_TOKEN_USER, _TOKEN_OWNER)
            )
        finally:
            free(descriptor)

else:

    def is_mine(path: str) -> bool:
        return os.stat(path).st_uid == os.geteuid()
