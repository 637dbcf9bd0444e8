"""Exchanging the log with remotes: fetch, admit, join and push."""
