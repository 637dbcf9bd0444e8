"""`nxm tidy`: what in the store needs attention. Nothing here writes a memory."""
