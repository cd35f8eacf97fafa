"""Policies that choose which pages to fetch again. No I/O."""
