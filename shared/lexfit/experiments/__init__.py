"""Data sets x configurations x seeds: how they are asked for, judged and summarised."""
