"""Keeping the work tree's change files, and taking in those that the default branch has."""
