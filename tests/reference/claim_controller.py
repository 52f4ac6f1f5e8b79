"""The real controllers that make, release and collect ResourceClaims."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from control_plane import KINDS, Api, ControlPlane, Json, Log, running

CONTROLLERS = "resourceclaim-controller,garbage-collector-controller"
COLLECTING = "Proceeding to collect garbage"
PATIENCE_SECONDS = 30


def unfinished_claims(pods: list[Json], claims: list[Json], templates: list[Json]) -> Iterator[str]:
    """The work that these stored objects show is still to come."""
    present = {pod["metadata"]["uid"] for pod in pods}
    active = [pod for pod in pods if pod["status"]["phase"] not in ("Succeeded", "Failed")]
    # The controller overlooks a finished pod whose only claim is for extended resources.
    overlooked = [pod for pod in pods if "resourceClaims" not in pod["spec"]]
    users = {pod["metadata"]["uid"] for pod in active + overlooked}
    known = {(t["metadata"]["namespace"], t["metadata"]["name"]) for t in templates}
    for pod in active:
        made = {entry["name"] for entry in pod["status"].get("resourceClaimStatuses", [])}
        for entry in pod["spec"].get("resourceClaims", []):
            template = (pod["metadata"]["namespace"], entry.get("resourceClaimTemplateName"))
            if template in known and entry["name"] not in made:
                yield f"{pod['metadata']['name']} lacks a claim"
    for claim in claims:
        meta, reserved = claim["metadata"], claim["status"].get("reservedFor", [])
        if any(user["uid"] not in users for user in reserved):
            yield f"{meta['name']} is released"
        if any(owner["uid"] not in present for owner in meta.get("ownerReferences", [])):
            yield f"{meta['name']} is collected"
        if "deletionTimestamp" in meta and not reserved:
            yield f"{meta['name']} loses its finalizer"


def listed(api: Api, kind: str) -> list[Json]:
    return list(api.get(f"{api.root(kind)}/{KINDS[kind][1]}")["items"])


def await_claims(api: Api) -> None:
    """Wait until the controllers have nothing left to do."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    kinds = ("Pod", "ResourceClaim", "ResourceClaimTemplate")
    while work := list(unfinished_claims(*(listed(api, kind) for kind in kinds))):
        if time.monotonic() > deadline:
            raise TimeoutError(work)
        time.sleep(0.05)


def claim_states(api: Api) -> list[Json]:
    """Each claim's devices and users. A generated name is given without its random end."""
    states = []
    for claim in listed(api, "ResourceClaim"):
        meta, status = claim["metadata"], claim["status"]
        results = status.get("allocation", {}).get("devices", {}).get("results", [])
        states.append(
            {
                "name": f"{meta['namespace']}/{meta.get('generateName', meta['name'])}",
                "devices": [f"{r['driver']}/{r['pool']}/{r['device']}" for r in results],
                "reservedFor": sorted(user["name"] for user in status.get("reservedFor", [])),
            }
        )
    return sorted(states, key=lambda state: state["name"])


@contextmanager
def claim_controller(plane: ControlPlane, objects: list[Json]) -> Iterator[None]:
    """Run the controllers on `objects`, which exist. The block starts when they are at rest."""
    for obj in objects:
        if obj["kind"] == "ResourceClaim" and "status" in obj:
            plane.api.set_status(obj)  # Again, now that its users have their UIDs.
    command = [
        str(plane.bin / "kube-controller-manager"),
        f"--kubeconfig={plane.dir}/kubeconfig",
        f"--controllers={CONTROLLERS}",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=1000",
        "--kube-api-burst=1000",
        "--logging-format=json",
        *plane.gate_flags,
    ]
    with running(command, subprocess.PIPE) as process:
        Log(process).until(lambda line: COLLECTING in line["msg"])
        await_claims(plane.api)
        yield
