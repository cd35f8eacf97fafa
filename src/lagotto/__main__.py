"""Lets `python -m lagotto` stand for the `lagotto` command."""

from lagotto.cli import main

main()
