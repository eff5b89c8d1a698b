"""What each kind of error becomes, in each protocol."""

import logging
import traceback
from dataclasses import dataclass

import kserve.errors
from grpc import StatusCode
from pydantic import ValidationError

from quantgate_runtime import errors

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    http: int
    grpc: StatusCode
    message: str


# The first match wins, so subclasses come before their parents.
_STATUSES: list[tuple[tuple[type[Exception], ...], int, StatusCode]] = [
    ((errors.NotFoundError, kserve.errors.ModelNotFound), 404, StatusCode.NOT_FOUND),
    ((errors.TooLargeError,), 413, StatusCode.INVALID_ARGUMENT),
    ((errors.InputError, kserve.errors.InvalidInput, ValidationError), 400, StatusCode.INVALID_ARGUMENT),
    ((errors.OverloadedError,), 429, StatusCode.RESOURCE_EXHAUSTED),
    ((errors.NotReadyError, kserve.errors.ModelNotReady, kserve.errors.ServerNotReady), 503, StatusCode.UNAVAILABLE),
    ((errors.QuantgateError,), 500, StatusCode.INTERNAL),
]
EXPECTED = tuple(kind for kinds, _, _ in _STATUSES for kind in kinds)


def failure(error: Exception) -> Failure:
    for kinds, http, grpc in _STATUSES:
        if isinstance(error, kinds):
            message = errors.first_problem(error) if isinstance(error, ValidationError) else str(error)
            return Failure(http, grpc, message)
    # A library's message can quote the request, so only the type and the stack are logged.
    logger.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Failure(500, StatusCode.INTERNAL, "The server failed on this request. Its log has the cause.")
