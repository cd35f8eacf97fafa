"""One reader per content type. No I/O."""
