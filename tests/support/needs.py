"""Things that a bare clone may lack. A test skips without them, except in CI, where it fails."""

import functools
import json
import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest

ROOT = Path(__file__).parents[2]


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        lacking(f"needs ../shared/{name}")
    return path


def hub(model):
    if problem := _hub_problem(model):
        lacking(f"needs {model} from the Hugging Face Hub ({problem})")
    return model


@functools.cache
def _hub_problem(model):
    try:
        huggingface_hub.model_info(model, timeout=20)
    except Exception as error:
        return type(error).__name__


def xquad(language="en"):
    """Its questions and its passages."""
    articles = json.loads(shared(f"data/xquad/xquad.{language}.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    return [qa["question"] for p in paragraphs for qa in p["qas"]], [p["context"] for p in paragraphs]


def program(name):
    """From `make servers`, or else from the PATH."""
    folders = [ROOT / ".tools/servers/bin", ROOT / ".tools/azurite/node_modules/.bin", os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or lacking(f"needs {name}: see `make servers`")


def storage_python():
    path = ROOT / ".tools/storage/bin/python"
    return path if path.exists() else lacking("needs kserve-storage: see `make servers`")
