"""The files that `make generate` writes, and the scripts that no test can run."""

import os
import re
import subprocess
import sys

import yaml

from support import needs
from support.needs import ROOT

GENERATED = sorted(
    path.relative_to(ROOT)
    for folder in ("pipelines/compiled", "manifests/images")
    for path in (ROOT / folder).iterdir()
)
PIPELINE, PLATFORM = yaml.safe_load_all((ROOT / "pipelines/compiled/quantgate.yaml").read_text())
PODS = {
    name.removeprefix("exec-"): pod
    for name, pod in PLATFORM["platforms"]["kubernetes"]["deploymentSpec"]["executors"].items()
}


def test_the_generated_files_are_current_and_one_setting_names_the_registry(tmp_path):
    command = [sys.executable, "-m", "quantgate_pipelines.generate", tmp_path]
    subprocess.run(command, env=os.environ | {"QUANTGATE_REGISTRY": "images.test/team"}, check=True)

    for path in GENERATED:
        committed = (ROOT / path).read_text()
        [registry] = set(re.findall(r"(?:image|newName): (\S+)/(?:pipeline|runtime)\b", committed))
        assert (tmp_path / path).read_text() == committed.replace(registry, "images.test/team"), "run `make generate`"


def test_the_steps_that_depend_on_the_cpu_take_the_services_placement():
    placed = {name for name, pod in PODS.items() if "nodeAffinity" in pod and "tolerations" in pod}
    assert placed == {"resolve", "candidate", "select"}


def test_the_shell_scripts_and_the_workflow_pass_their_linters():
    shellcheck = needs.program("shellcheck")
    subprocess.run([shellcheck, ROOT / ".ci/run", *ROOT.glob("manifests/**/*.sh")], check=True)
    workflows = ROOT.glob(".github/workflows/*.yml")
    subprocess.run([needs.program("actionlint"), "-shellcheck", shellcheck, *workflows], check=True)
