"""`lexfit experiment`."""
