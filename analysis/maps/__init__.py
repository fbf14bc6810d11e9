"""A network as a map: its layout, its pictures and its files."""
