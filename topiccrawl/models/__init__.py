"""What trained models share: their file format, and the encoder of the `neural` extra."""
