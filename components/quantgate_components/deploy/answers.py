"""Ask running pods for an artifact's known answers, through the routes that users call."""

import json
import time
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException
from typing import Any

from quantgate_components.deploy.cluster import Cluster
from quantgate_runtime.artifact import KnownAnswer, Manifest
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.known import logprob_distance, vector_distance

_PORT = 8080
# Each pod replays the same answers before it turns ready, so a few stand for all.
_MOST_PODS = 3
_ANSWER_SECONDS = 120
_ATTEMPTS = 3


def ask_pods(cluster: Cluster, pods: Sequence[str], name: str, digest: str, manifest: Manifest) -> set[str]:
    """Return the instruction sets that they run on."""
    return {_ask_pod(cluster, pod, name, digest, manifest) for pod in pods[:_MOST_PODS]}


def _ask_pod(cluster: Cluster, pod: str, name: str, digest: str, manifest: Manifest) -> str:
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt)
        try:
            with cluster.forward(pod, _PORT, _ANSWER_SECONDS) as connection:
                return _examine(connection, name, digest, manifest)
        except (OSError, HTTPException) as error:
            cause = str(error) or type(error).__name__
        except (ValueError, LookupError, TypeError) as error:
            problem = error if isinstance(error, _Wrong) else "gave an answer of another shape"
            raise QuantgateError(f"The service was wrong: the pod {pod} {problem}.") from None
    raise QuantgateError(f"The service was unreachable: the pod {pod} is ready and did not answer ({cause}).")


class _Wrong(ValueError):
    pass


def _examine(connection: HTTPConnection, name: str, digest: str, manifest: Manifest) -> str:
    card = _call(connection, f"/v1/models/{name}")
    if card["digest"] != digest:
        raise _Wrong(f"serves {card['digest']:.12}, and should serve {digest:.12}")
    for number, known in enumerate(manifest.known_answers, 1):
        error = _DISTANCES[manifest.settings.task.name](connection, known)
        if not error <= known.tolerance:
            raise _Wrong(f"is off by {error:.3g} on known answer {number}, where {known.tolerance:.3g} is allowed")
    return str(card.get("cpu"))


def _embedding(connection: HTTPConnection, known: KnownAnswer) -> float:
    return vector_distance(known, _call(connection, "/v1/embeddings", input=known.input)["data"][0]["embedding"])


def _generation(connection: HTTPConnection, known: KnownAnswer) -> float:
    answer = _call(connection, "/v1/completions", prompt=known.input, echo=True, logprobs=0, max_tokens=0)
    return logprob_distance(known, answer["choices"][0]["logprobs"]["token_logprobs"][1:])


_DISTANCES = {"embedding": _embedding, "generation": _generation}


def _call(connection: HTTPConnection, path: str, **body: object) -> Any:
    headers = {"content-type": "application/json"}
    connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
    response = connection.getresponse()
    content = response.read()
    if response.status in (429, 503):
        raise ConnectionError(f"status {response.status}")
    if response.status != 200:
        raise _Wrong(f"answered {path} with status {response.status}")
    return json.loads(content)
