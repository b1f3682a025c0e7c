"""Batches as rows: queueing, leases, the end of each round, and the way back from faults.

Transactions lock a job first, then its batches, its experiment and its submission, and a claim
waits for no lock, so they cannot deadlock. The statements that run for every batch are built once,
as building one costs more than running it.
"""
