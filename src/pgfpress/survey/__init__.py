"""What a drawn figure holds, read from its artists while the script's process still has them."""
