"""Taking values out of the history, in this clone or in all."""
