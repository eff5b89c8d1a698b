"""The Hugging Face Hub. Its client reads HF_TOKEN and HF_ENDPOINT by itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors

from quantgate_runtime.errors import InputError, QuantgateError

_URL_PATH = re.compile(r"/(?P<repo>[^/]+(/[^/]+)??)(/(tree|commit|blob|resolve)/(?P<revision>[^/]+).*)?/?")


def parse_reference(model: str) -> tuple[str, str]:
    """Split a Hub id or URL into the repository and the revision that it names, if any."""
    if model.startswith("hf://"):
        repo, _, revision = model.removeprefix("hf://").partition("@")
        return repo, revision
    if "://" not in model:
        return model, ""
    url = urlsplit(model)
    hubs = ("huggingface.co", "www.huggingface.co", "hf.co", urlsplit(constants.ENDPOINT).hostname)
    if url.hostname not in hubs or not (parts := _URL_PATH.fullmatch(url.path)):
        raise InputError("That URL is not a model on the Hub: give a Hub id, a Hub URL or a folder.")
    return parts["repo"], unquote(parts["revision"] or "")


def model_info(repo: str, revision: str) -> huggingface_hub.ModelInfo:
    with _explained(repo):
        return huggingface_hub.model_info(repo, revision=revision or None, files_metadata=True)


def fetch(repo: str, commit: str, name: str) -> Path:
    with _explained(repo):
        return Path(huggingface_hub.hf_hub_download(repo, name, revision=commit))


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(
            f"{repo} is gated: accept its terms on the Hub, and set HF_TOKEN to that account's token."
        ) from None
    except errors.RevisionNotFoundError:
        raise InputError(f"{repo} has no such revision: give one of its branches, tags or commits.") from None
    except errors.HFValidationError:
        raise InputError(f"{repo!r} is neither a folder nor a Hub id such as org/model.") from None
    except (httpx2.HTTPError, OSError) as error:
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        if status in (401, 403, 404):
            raise InputError(
                f"{repo} is not a folder, and the Hub does not give it out (HTTP {status}): "
                "check the id, and set HF_TOKEN if it is private."
            ) from None
        cause = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
        host = urlsplit(constants.ENDPOINT).hostname
        raise QuantgateError(f"Could not get {repo} from {host} ({cause}): try again.") from None
