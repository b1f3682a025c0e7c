"""Minimalist Genetic Programming (Trujillo, arXiv 2606.10237)."""
