"""The program that `fetching` starts. Nobody reads its output."""

from contextlib import closing

from gitstore.git.repository import Repository

from .opening import open_log
from .sync import fetch_only

if __name__ == "__main__":
    with closing(open_log(Repository.discover("."), print, None, 1.0)) as log:
        fetch_only(log)
