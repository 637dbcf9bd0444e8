"""Guards: the part of a rule that a program can check before the agent acts."""
