"""The one rule for text: labels mean what they mean on screen."""
