"""Batches as rows: queueing, leases, the end of each round, and the way back from faults.

Transactions lock a job first, then its batches, then its submission, so they cannot deadlock.
"""
