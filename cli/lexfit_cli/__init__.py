"""The `lexfit` command."""
