"""What a person has given and decided, its history, and its folder on disk."""
