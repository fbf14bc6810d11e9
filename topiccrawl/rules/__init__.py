"""Which sites are kept: plain functions of plain data. docs/methods.md gives their sources."""
