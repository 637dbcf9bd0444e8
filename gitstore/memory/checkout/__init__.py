"""Memories and the code that they describe: what has changed, and what holds in a checkout."""
