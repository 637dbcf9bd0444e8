"""The pair workflow: a master that owns the judgement, a sidekick that owns the work tree.

`rules` decides and touches nothing. `record` holds the files, `mux` the panes, `agents` the
programs that run in them, and `exchange` the messages between the two.
"""
