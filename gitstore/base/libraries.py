"""The one door to libraries that are slow to import: each is loaded when it is first used.

A module that a hook, a read or a write loads, and that seldom needs one of them, takes it from
here, as in `libraries.yaml.load(...)`. Any other imports it as usual.
"""

from typing import TYPE_CHECKING

__all__ = [
    "Stemmer",
    "bisect",
    "difflib",
    "fnmatch",
    "getpass",
    "glob",
    "hashlib",
    "importlib",
    "markdown_it",
    "platform",
    "psutil",
    "shlex",
    "subprocess",
    "tempfile",
    "tomli_w",
    "tomllib",
    "unicodedata",
    "urllib",
    "yaml",
    "zlib",
]
_PARTS = {"importlib": "importlib.resources", "urllib": "urllib.parse"}

if TYPE_CHECKING:
    import bisect
    import difflib
    import fnmatch
    import getpass
    import glob
    import hashlib
    import importlib.resources
    import platform
    import shlex
    import subprocess
    import tempfile
    import tomllib
    import unicodedata
    import urllib.parse
    import zlib

    import markdown_it
    import psutil
    import Stemmer  # type: ignore[import-not-found]
    import tomli_w
    import yaml
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        library = globals()[name] = __import__(_PARTS.get(name, name))
        return library
