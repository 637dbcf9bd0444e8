"""The verbs that only `nxm` has."""
