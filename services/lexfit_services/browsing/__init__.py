"""Use cases that only read, for people who browse. Each reads a bounded number of rows."""
