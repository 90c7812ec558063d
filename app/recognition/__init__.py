"""Features to a Classifier, its Predictions and their Explanations."""
