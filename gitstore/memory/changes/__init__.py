"""Change files: a write that travels with the code, and counts once it is on the default branch."""
