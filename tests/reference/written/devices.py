"""Short ways to write the objects of dynamic resource allocation."""

from __future__ import annotations

from typing import Any

from control_plane import Json
from generate import obj, term
from generate_devices import API, ATTRIBUTES, GPUS, cel
from written.build import pod, running, with_meta, with_status


def device_class(name: str = GPUS, **spec: Any) -> Json:
    return obj(
        API, "DeviceClass", name, spec={"selectors": cel(f'device.driver == "{GPUS}"')} | spec
    )


def gpu(index: int, model: str = "a100", **rest: Any) -> Json:
    attributes = {"model": {"string": model}, "index": {"int": index}}
    return {"name": f"gpu-{index}", "attributes": attributes, **rest}


def gpus(on: str, count: int, model: str = "a100", **spec: Any) -> Json:
    """The slice of a node, whose pool has the node's name."""
    usual = {
        "driver": GPUS,
        "nodeName": on,
        "pool": {"name": on, "generation": 1, "resourceSliceCount": 1},
        "devices": [gpu(index, model) for index in range(count)],
    }
    kept = {key: value for key, value in (usual | spec).items() if value is not None}
    return obj(API, "ResourceSlice", f"{on}-gpus", spec=kept)


def of_model(model: str) -> list[Json]:
    return cel(f'{ATTRIBUTES}.model == "{model}"')


def exactly(name: str = "gpu", **wanted: Any) -> Json:
    return {"name": name, "exactly": {"deviceClassName": GPUS} | wanted}


def first_of(*choices: Json) -> Json:
    """A request whose alternatives are these requests."""
    return {"name": "gpu", "firstAvailable": [{"name": c["name"]} | c["exactly"] for c in choices]}


def device_claim(name: str, *requests: Json, **rest: Any) -> Json:
    devices = {"requests": list(requests or [exactly()]), **rest}
    return obj(API, "ResourceClaim", name, spec={"devices": devices})


def template(name: str, *requests: Json) -> Json:
    spec = device_claim(name, *requests)["spec"]
    return obj(API, "ResourceClaimTemplate", name, spec={"spec": spec})


def entry(source: Json, name: str = "gpu") -> Json:
    """What a pod's `resourceClaims` says to use this claim or template."""
    key = "resourceClaimName" if source["kind"] == "ResourceClaim" else "resourceClaimTemplateName"
    return {"name": name, key: source["metadata"]["name"]}


def user(name: str, *sources: Json, cpu: str = "1", **spec: Any) -> Json:
    entries = [entry(source, f"c{n}") for n, source in enumerate(sources)]
    return with_meta(pod(name, cpu, resourceClaims=entries, **spec), uid=f"uid-{name}")


def allocated(subject: Json, on: str, *indexes: int) -> Json:
    results = [
        {"request": "gpu", "driver": GPUS, "pool": on, "device": f"gpu-{n}"} for n in indexes
    ]
    there = {"nodeSelectorTerms": [{"matchFields": [term("metadata.name", "In", on)]}]}
    held = with_meta(subject, finalizers=["resource.kubernetes.io/delete-protection"])
    return with_status(held, allocation={"devices": {"results": results}, "nodeSelector": there})


def holder(name: str, on: str, *indexes: int, **spec: Any) -> list[Json]:
    """A claim that has these GPUs, and the running pod that uses it."""
    held = allocated(device_claim(name, exactly(count=len(indexes))), on, *indexes)
    reserved = [{"resource": "pods", "name": name, "uid": f"uid-{name}"}]
    return [with_status(held, reservedFor=reserved), running(user(name, held, **spec), on)]
