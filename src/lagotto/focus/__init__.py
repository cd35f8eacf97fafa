"""Page judges and link strategies. No I/O."""
