"""Scope, robots.txt, politeness, traps and duplicates. No I/O."""
