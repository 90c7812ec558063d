"""Plain HTTP: files in, answers out. A call leaves nothing behind, and changes no project."""
