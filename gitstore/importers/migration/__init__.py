"""Migration: filing unsorted memories, and moving the sections of CLAUDE.md and its like in."""
