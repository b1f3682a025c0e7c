"""Database migrations. They import no application code."""
