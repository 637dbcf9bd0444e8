"""Memories: facts under keys, their reading order, and the generated document."""

MODULE = "memory"
CHANGE_FILES = ".nxs/changes"
RULES = "rules"
WORK = "work"
"""The register in which a corrected text says which code it was written beside."""
COMMAND, EDIT, TEXT = GUARDS = ("forbid_command", "forbid_edit", "forbid_text")
"""The registers with which a memory stops an action."""
STRICT, ON_ERROR = "strict", "on_error"
