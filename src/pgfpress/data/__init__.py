"""Tables and settings, read as people save them."""
