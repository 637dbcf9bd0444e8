"""Import: other tools' memories and our own exports, read into candidates and then adopted."""
