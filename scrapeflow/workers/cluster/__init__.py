"""Runs tasks on a Dask cluster."""
