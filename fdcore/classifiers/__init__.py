"""Classifiers and reducers, as scikit-learn estimators."""
