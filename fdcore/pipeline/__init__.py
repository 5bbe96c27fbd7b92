"""From a recipe and a data set to a score or a saved model."""
