"""Importing a beads export: its issues become items, and its links parents and dependencies."""
