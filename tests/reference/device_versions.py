"""Objects of resource.k8s.io/v1, rewritten in the shape of a beta version."""

from __future__ import annotations

import copy

from control_plane import DEVICE_GROUP, Json


def flatten(spec: Json) -> None:
    """v1beta1 has no `exactly` level in a request, and has a `basic` level in a device."""
    devices = spec.get("spec", spec).get("devices")
    if isinstance(devices, list):
        spec["devices"] = [{"name": device.pop("name"), "basic": device} for device in devices]
    elif devices:
        for request in devices["requests"]:
            request |= request.pop("exactly", {})


def in_version(obj: Json, version: str) -> Json:
    """Objects of any other group or version are left as they are."""
    if obj["apiVersion"] != f"{DEVICE_GROUP}/v1":
        return obj
    rewritten: Json = copy.deepcopy(obj) | {"apiVersion": f"{DEVICE_GROUP}/{version}"}
    if version == "v1beta1":
        flatten(rewritten.get("spec", {}))
    return rewritten
