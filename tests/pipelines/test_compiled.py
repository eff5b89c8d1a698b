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


def steps(names):
    return {re.sub(r"-\d+$", "", name) for name in names}


def test_the_generated_files_are_current_and_one_setting_names_the_registry(tmp_path):
    command = [sys.executable, "-m", "quantgate_pipelines.generate", tmp_path]
    # The comparison also shows that the token is written nowhere.
    settings = {"QUANTGATE_REGISTRY": "images.test/team", "HF_TOKEN": "hf_made_up"}
    subprocess.run(command, env=os.environ | settings, check=True)

    for path in GENERATED:
        committed = (ROOT / path).read_text()
        [registry] = set(re.findall(r"(?:image|newName): (\S+)/(?:pipeline|runtime)\b", committed))
        assert (tmp_path / path).read_text() == committed.replace(registry, "images.test/team"), "run `make generate`"


def test_the_steps_that_depend_on_the_cpu_take_the_services_placement():
    placed = {name for name, pod in PODS.items() if "nodeAffinity" in pod and "tolerations" in pod}
    assert steps(placed) == {"resolve", "candidate", "select", "publish"}


def test_no_step_is_cached_and_each_has_a_title_resources_and_retries_for_a_lost_pod():
    dags = [each["dag"] for each in (PIPELINE["root"], *PIPELINE["components"].values()) if "dag" in each]
    tasks = {name: task for dag in dags for name, task in dag["tasks"].items() if name in PODS}
    assert tasks.keys() == PODS.keys()
    for name, task in tasks.items():
        resources = PIPELINE["deploymentSpec"]["executors"][f"exec-{name}"]["container"]["resources"]
        assert not task["cachingOptions"].get("enableCache")
        assert task["taskInfo"]["name"][0].isupper()
        assert task["retryPolicy"]["policy"] == "POLICY_ON_ERROR"
        assert resources["resourceCpuRequest"] and resources["resourceMemoryLimit"]
        assert ("accelerator" in resources) == (name == "fine-tune")


def test_tokens_come_only_from_optional_secrets_and_the_hubs_reaches_only_the_steps_that_download():
    secrets = {name: {each["secretName"]: each for each in pod["secretAsEnv"]} for name, pod in PODS.items()}
    assert steps(name for name in secrets if "quantgate-hub" in secrets[name]) == {"resolve", "download", "candidate"}
    assert all("quantgate-store" in own and all(each["optional"] for each in own.values()) for own in secrets.values())
    assert not any("env" in each["container"] for each in PIPELINE["deploymentSpec"]["executors"].values())


def test_only_the_model_must_be_typed_and_every_parameter_is_described():
    parameters = PIPELINE["root"]["inputDefinitions"]["parameters"]
    assert [name for name, each in parameters.items() if not each.get("isOptional")] == ["model"]
    assert all(each["description"] for each in parameters.values())


def test_the_shell_scripts_and_the_workflow_pass_their_linters():
    shellcheck = needs.program("shellcheck")
    subprocess.run([shellcheck, ROOT / ".ci/run", *ROOT.glob("manifests/**/*.sh")], check=True)
    workflows = ROOT.glob(".github/workflows/*.yml")
    subprocess.run([needs.program("actionlint"), "-shellcheck", shellcheck, *workflows], check=True)
