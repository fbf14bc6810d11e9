"""Networks: reading them, deriving one from another, and their matrix form."""
