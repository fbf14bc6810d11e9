"""Reading downloaded pages, with no crawler attached."""
