"""Memories: facts under keys, their reading order, and the generated document."""

MODULE = "memory"
RULES = "rules"
