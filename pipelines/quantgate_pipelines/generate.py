"""Write the files that name the registry: `python -m quantgate_pipelines.generate ROOT`."""

import sys
from pathlib import Path

import yaml
from kfp import compiler
from kfp.compiler.compiler_utils import KubernetesManifestOptions

from quantgate_components.deploy.workload import DEFAULT_CLAIM
from quantgate_pipelines.images import REGISTRY
from quantgate_pipelines.pipeline import run_pipeline
from quantgate_pipelines.pods import Pods
from quantgate_runtime import __version__


def generate(root: Path) -> None:
    compiled, images = root / "pipelines/compiled", root / "manifests/images"
    for folder in (compiled, images):
        folder.mkdir(parents=True, exist_ok=True)
    for name, claim in (("quantgate", ""), ("quantgate-pvc", DEFAULT_CLAIM)):
        compiler.Compiler().compile(run_pipeline(Pods(claim)), str(compiled / f"{name}.yaml"))
    compiler.Compiler().compile(
        run_pipeline(Pods()),
        str(compiled / "quantgate-resources.yaml"),
        kubernetes_manifest_format=True,
        kubernetes_manifest_options=KubernetesManifestOptions(
            pipeline_version_name=f"quantgate-{__version__.replace('.', '-')}", include_pipeline_manifest=True
        ),
    )
    component = {
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "images": [
            {"name": f"quantgate-{image}", "newName": f"{REGISTRY}/{image}", "newTag": __version__}
            for image in ("runtime", "pipeline")
        ],
    }
    text = "# Written by `make generate`, from $QUANTGATE_REGISTRY.\n" + yaml.safe_dump(component, sort_keys=False)
    (images / "kustomization.yaml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    generate(Path(sys.argv[1]))
