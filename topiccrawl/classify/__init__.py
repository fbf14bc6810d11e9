"""Text classifiers: features, training, evaluation and the stored model."""
