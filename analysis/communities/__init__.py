"""Finding a network's communities, and naming them."""
