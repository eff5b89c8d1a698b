"""Where a store is: a folder, a volume claim, or a prefix in S3, Google Cloud Storage or Azure."""

import os
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from obstore.store import AzureStore, GCSStore, LocalStore, ObjectStore, S3Store

from quantgate_runtime.errors import InputError

if TYPE_CHECKING:
    from obstore.store import ClientConfig, RetryConfig

CLAIMS = "/mnt/claims"
"""Each claim is mounted under this by its own name, unless $QUANTGATE_CLAIMS names another place."""

_AZURE_HOST = ".blob.core.windows.net"
_KINDS = "a folder, s3://BUCKET, gs://BUCKET, pvc://CLAIM or https://ACCOUNT.blob.core.windows.net/CONTAINER"
_ENDPOINTS = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT", "GOOGLE_BASE_URL", "AZURE_STORAGE_ENDPOINT")
_RETRY: RetryConfig = {"max_retries": 5, "retry_timeout": timedelta(seconds=60)}


@dataclass(frozen=True)
class Location:
    uri: str
    """As KServe's storageUri writes it. For a folder, its path."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if "://" not in text or text.startswith("file://"):
            return cls(str((Path.from_uri(text) if "://" in text else Path(text)).expanduser().resolve()))
        # The URI is written into records and manifests, so the message does not repeat it either.
        if re.search(r"[@?#]", text):
            raise InputError("The store's URI has a login or a query: give credentials in the environment.")
        scheme, _, rest = text.partition("://")
        host, *path = [part for part in rest.split("/") if part] or [""]
        if scheme == "az":
            if not (account := os.environ.get("AZURE_STORAGE_ACCOUNT_NAME")):
                raise InputError(f"{text} names no account: set AZURE_STORAGE_ACCOUNT_NAME, or give its https URL.")
            scheme, host, path = "https", account + _AZURE_HOST, [host, *path]
        known = scheme in ("s3", "gs", "pvc") or (scheme == "https" and host.endswith(_AZURE_HOST) and path)
        if not (known and host):
            raise InputError(f"{text} is not a store: give {_KINDS}.")
        if not all(re.fullmatch(r"\w[\w.=+-]*", part, re.ASCII) for part in (host, *path)):
            raise InputError(f"KServe could misread {text}: use only letters, digits and . _ - = + in each part.")
        return cls(f"{scheme}://{'/'.join([host, *path])}")

    def __truediv__(self, path: str) -> Location:
        return Location(f"{self.uri.rstrip('/')}/{path}")

    def __str__(self) -> str:
        return self.uri

    @property
    def is_plain_folder(self) -> bool:
        """Whether it is a path that means nothing on another machine."""
        return "://" not in self.uri

    @property
    def claim(self) -> str | None:
        return urlsplit(self.uri).netloc if self.uri.startswith("pvc://") else None

    @property
    def folder(self) -> Path | None:
        """Its files, unless they are in an object store."""
        if not self.claim:
            return Path(self.uri) if self.is_plain_folder else None
        claims = Path(os.environ.get("QUANTGATE_CLAIMS", CLAIMS))
        if not (claims / self.claim).is_dir():
            raise InputError(
                f"The claim {self.claim} is not mounted at {claims / self.claim}: mount it there, or set "
                "QUANTGATE_CLAIMS. In Kubeflow, use the pipeline that was compiled for a claim."
            )
        return claims / self.uri.removeprefix("pvc://")

    def open(self) -> ObjectStore:
        """Credentials come from each cloud's usual environment variables, or from the pod's identity."""
        if folder := self.folder:
            return LocalStore(folder)
        scheme, host, path, *_ = urlsplit(self.uri)
        prefix, options = path.strip("/"), _client_options()
        if scheme == "s3":
            return S3Store(host, prefix=prefix, client_options=options, retry_config=_RETRY)
        if scheme == "gs":
            return GCSStore(host, prefix=prefix, client_options=options, retry_config=_RETRY)
        container, _, prefix = prefix.partition("/")
        account = host.removesuffix(_AZURE_HOST)
        return AzureStore(container, prefix=prefix, account_name=account, client_options=options, retry_config=_RETRY)


def in_a_store(reference: str) -> bool:
    """As against a path, a Hub id or a Hub URL."""
    scheme, host, *_ = urlsplit(reference) if "://" in reference else ("", "")
    return scheme in ("s3", "gs", "az", "pvc") or host.endswith(_AZURE_HOST)


def _client_options() -> ClientConfig:
    options: ClientConfig = {
        "allow_http": any(os.environ.get(name, "").startswith("http://") for name in _ENDPOINTS),
        # The default of 30 seconds covers a whole response, and weights take longer.
        "timeout": timedelta(hours=1),
        "read_timeout": timedelta(seconds=60),
    }
    if bundle := os.environ.get("QUANTGATE_CA_BUNDLE") or os.environ.get("AWS_CA_BUNDLE"):
        try:
            options["root_certificate"] = Path(bundle).read_bytes()
        except OSError as error:
            raise InputError(f"The CA bundle {bundle} cannot be read ({error.strerror}): check its path.") from None
    return options
