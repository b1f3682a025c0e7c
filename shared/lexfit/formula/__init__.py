"""The one formula type, and all that derives from it."""
