"""Use cases and storage."""
