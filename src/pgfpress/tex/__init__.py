"""Running TeX and its companions, and reading what they say."""
