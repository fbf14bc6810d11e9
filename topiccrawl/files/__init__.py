"""Reading the files that users bring, as they saved them, and writing tables that are safe to open."""
