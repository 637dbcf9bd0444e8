"""What a repository's history shows of the forge that it lives on."""

import re

from .repository import Repository

# The messages of GitHub and Gitea, of their squash merges, and of GitLab, Azure and Bitbucket.
_MERGED = (
    r"(?m)^Merge pull request |\(#\d+\)$|^Reviewed-on: |^See merge request "
    r"|^Merged PR \d|\(pull request #\d"
)


def works_by_pull_request(repo: Repository) -> bool:
    recent = repo.offline("log", "-100", "--format=%B", "HEAD", "--", check=False)
    return re.search(_MERGED, recent.text) is not None
