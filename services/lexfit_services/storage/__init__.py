"""The database: how it is reached, and what it holds."""
