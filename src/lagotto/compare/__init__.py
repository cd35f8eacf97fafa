"""Several strategies over one recorded web."""
