"""What a program can rely on, as a list of facts with one on each line.

`python -m tests.surface > tests/surface/released.txt` lists them for whichever Lagotto is on the
path. Run it at a release, and at no other time.
"""
