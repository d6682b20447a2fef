"""The one kind of error that reaches users as a line and not a traceback."""


def printable(text: str) -> str:
    """The text on one line, with control characters escaped so that a terminal only shows them."""
    line = " ".join(text.split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


class UserError(Exception):
    """Something the user can fix. The message names the file or flag, the fault and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))  # it may quote any text of the user's


def in_use(path: object) -> UserError:
    """The error for a file that Windows will not replace, as while Excel has it open."""
    return UserError(
        f"{path} is open in another program or cannot be changed; "
        "close it and run again (finished work is kept)"
    )
