"""What trained models share: their file format, their scores, and the encoder of the `neural` extra."""
