"""The default search: MERGE inside a TIR form."""
