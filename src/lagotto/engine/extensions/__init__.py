"""Optional work in the loop: signing in, search forms and rendering."""
