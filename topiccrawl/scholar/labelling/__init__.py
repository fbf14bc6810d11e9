"""The models that give each line of a page a label, with their training and testing."""
