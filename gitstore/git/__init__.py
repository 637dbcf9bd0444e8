"""Git itself: running it, the repository, its objects and its remotes."""

pygit2_is_shared = True
"""Whether other code in this process may use pygit2 as well. The programs know that none does."""
