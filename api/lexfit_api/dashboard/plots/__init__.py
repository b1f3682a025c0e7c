"""Plots, as the JSON that Plotly draws."""
