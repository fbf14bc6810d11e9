"""Rankings of nodes, figures of a whole network, and checks against a person's labels."""
