"""Tell a webhook how a scheduled retrain ended."""

import time
from collections.abc import Sequence
from typing import Any

import httpx2

from quantgate_pipelines.events import Event, result_of
from quantgate_runtime.errors import InputError, QuantgateError

_ATTEMPTS = 3


def check_webhook(url: str) -> str:
    """Such a URL is often a secret, so no message repeats it."""
    if url and not url.startswith(("https://", "http://")):
        raise InputError("The webhook is not a URL: give one that starts with https://.")
    return url


def message(name: str, job: str, events: Sequence[Event]) -> dict[str, Any]:
    try:
        found = result_of(events) or {"reason": "A step died, perhaps for lack of memory: see the run in Kubeflow."}
    except QuantgateError as error:
        found = {"reason": str(error)}
    if found.get("verdict", "error") == "error":
        outcome = "refused" if events and events[-1].status == 3 else "error"
    elif found["verdict"] != "pass":
        outcome = "refused"
    else:
        outcome = "released" if found["changed"] or (found["deployed"] or {}).get("changed") else "unchanged"
    # Slack shows `text`, and would read these three characters as markup.
    reason = found["reason"].replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return found | {"name": name, "outcome": outcome, "kubeflow_run": job, "text": f"{name}: {outcome}. {reason}"}


def send(url: str, body: dict[str, Any]) -> None:
    for attempt in range(_ATTEMPTS):
        time.sleep(2 * attempt)
        try:
            response = httpx2.post(check_webhook(url), json=body, timeout=20)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = type(error).__name__
            continue
        if response.is_success:
            return
        cause = f"status {response.status_code}"
        if response.status_code < 429:
            break
    raise QuantgateError(f"The webhook did not take the message ({cause}): check its URL.")
