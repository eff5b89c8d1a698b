"""The errors that users see. Each message says what was wrong and what to do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class QuantgateError(Exception):
    """The work could not be done, through no fault of the caller's input."""


class InputError(QuantgateError):
    """The caller's input cannot be used."""


class NotFoundError(InputError):
    """The caller named something that does not exist."""


class TooLargeError(InputError):
    """The caller's input is past a stated limit."""


class RefusedError(QuantgateError):
    """The change would harm what depends on the live release."""


class OverloadedError(QuantgateError):
    """The queue is full."""


class NotReadyError(QuantgateError):
    """The model is still loading."""


def first_problem(error: ValidationError) -> str:
    """Name the first bad field, without echoing the input, which may be private or huge."""
    problem = error.errors(include_input=False, include_url=False)[0]
    field = ".".join(str(part)[:60] for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


ERRORS_BY_STATUS = {2: InputError, 3: RefusedError}


def exit_status(error: QuantgateError) -> int:
    return next((status for status, kind in ERRORS_BY_STATUS.items() if isinstance(error, kind)), 1)
