"""The public Python interface, which wires the parts together."""
