"""`nxs setup`: the pieces that go into a project's files, so that a host runs the hooks."""
