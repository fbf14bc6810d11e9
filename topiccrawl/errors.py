"""Errors that users can act on. Commands print them as one line, with no traceback."""


class UserError(Exception):
    """Bad input or an unusable environment. The message names the cause and, where it can, the fix."""


class StudyError(UserError):
    """The study cannot be opened, read or written."""
