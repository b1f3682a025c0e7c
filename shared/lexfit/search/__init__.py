"""The round protocol, and the methods that follow it."""
