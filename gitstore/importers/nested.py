"""Finding instruction files below the project's root."""

import re
from collections.abc import Iterable

from gitstore.git.repository import Repository

# Instructions there belong to a dependency, a skill or a test, and not to this project.
_NOT_OURS = re.compile(
    r"(?i)(^|/)(node_modules|vendor|third[-_]party|site-packages|skills|fixtures|testdata)/"
)


def is_own(name: str) -> bool:
    return not _NOT_OURS.search(name)


def matching_files(repo: Repository, patterns: Iterable[str]) -> list[str]:
    """The files that match in any letter case, unless git ignores them."""
    specs = [f":(glob,icase){pattern}" for pattern in patterns]
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted(set(repo.offline(*listing, "--", *specs).text.split("\0")[:-1]))


def own_files(repo: Repository, patterns: Iterable[str]) -> list[str]:
    return [name for name in matching_files(repo, patterns) if is_own(name)]
