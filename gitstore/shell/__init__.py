"""Reading a shell line without running it: its commands, and the files that they name."""
