"""What stands behind a formula: its scores, the errors of its constants, and where it holds."""
