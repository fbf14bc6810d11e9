"""How much of a sampled web a collection holds."""
