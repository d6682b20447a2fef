"""The one kind of error that reaches users as a line and not a traceback."""


class UserError(Exception):
    """Something the user can fix. The message names the file or flag, the fault and the fix."""
