"""Time and memory of everything that users call, each beside its obvious floor."""
