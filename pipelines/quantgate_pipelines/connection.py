"""How to reach a Kubeflow. This is apart from its client, which takes a second to import."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Connection:
    host: str
    profile: str = ""
    """The namespace, in a multi-user Kubeflow."""
    service_account: str = ""
    token: str = field(default="", repr=False)
    cookie: str = field(default="", repr=False)
