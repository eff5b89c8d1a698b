"""Validate a resource against an upstream CRD, rejecting unknown fields as strict validation does."""

import jsonschema
import yaml

from support import needs


def validate(resource):
    group, version = resource["apiVersion"].split("/")
    text = needs.shared(f"crds/{group}_{resource['kind'].lower()}s.yaml").read_text()
    versions = yaml.load(text, yaml.CSafeLoader)["spec"]["versions"]
    [schema] = [entry["schema"]["openAPIV3Schema"] for entry in versions if entry["name"] == version]
    jsonschema.Draft4Validator(_closed(schema)).validate(resource)


def _closed(schema):
    if "items" in schema:
        return schema | {"items": _closed(schema["items"])}
    if "properties" in schema and not schema.get("x-kubernetes-preserve-unknown-fields"):
        properties = {name: _closed(inner) for name, inner in schema["properties"].items()}
        return schema | {"properties": properties, "additionalProperties": False}
    return schema
