"""Names that become Kubernetes names, labels and folders of a store."""

import re

from quantgate_runtime.errors import InputError

# KServe's webhook takes longer names, and then breaks a 63-character label by adding to them.
_NAME = re.compile(r"[a-z]([-a-z0-9]{0,46}[a-z0-9])?")
_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"Kubernetes would reject the name {name!r}: use up to 48 lower-case letters, digits and "
            "hyphens, starting with a letter and not ending with a hyphen."
        )
    return name


def check_environment(name: str) -> str:
    """An environment is named like a namespace, since by default it is named for one."""
    if not _LABEL.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a namespace or an environment: use up to 63 lower-case letters, digits and "
            "hyphens, with no hyphen at either end."
        )
    return name
