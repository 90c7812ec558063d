"""The one kind of error that is shown to people as it stands."""


class InputError(Exception):
    """Something that the person can put right. The message is one line of plain text that names the file or value."""
