"""Transformation-Interaction-Rational regression (de França, 2022), and its baseline ITEA."""
