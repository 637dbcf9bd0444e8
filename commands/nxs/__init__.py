"""The verbs that only `nxs` has."""
