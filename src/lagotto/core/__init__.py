"""Records, URLs, settings, errors and the protocols that the other layers meet at."""
