"""Experiments: runs that become ordinary jobs a few at a time, and what is kept of each.

A transaction locks a job, then its experiment, then that experiment's runs, then its submission.
"""
