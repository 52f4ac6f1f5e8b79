"""Workloads whose pods need devices, in a whole cluster."""

from __future__ import annotations

from cluster.build import (
    Cases,
    daemon_set,
    delete,
    deployment,
    drain,
    edited,
    job,
    patch,
    pod_spec,
    rolling,
    scenario,
    stateful_set,
    two_nodes,
)
from written.devices import device_claim, device_class, entry, gpus, template


def cases(_minor: int) -> Cases:
    one, shared = template("one"), device_claim("shared")
    own, sharing = (pod_spec(resourceClaims=[entry(source)]) for source in (one, shared))
    bare = [*two_nodes(), device_class(), one]
    cluster = [*bare, gpus("a", 2), gpus("b", 1)]
    web, full = deployment("web", 2, own), deployment("web", 3, own)
    yield "scaled-past-the-devices", scenario(cluster, [web], patch(web, replicas=5))
    waiting = job("train", 2, own)
    yield "scaled-to-zero", scenario(cluster, [full, waiting], patch(full, replicas=0))
    yield "deleted", scenario(cluster, [full, waiting], delete(full))
    yield "rollout-has-no-spare-device", scenario(cluster, [full], edited(full, image="app:2"))
    replacing = deployment("web", 3, own, strategy=rolling(maxSurge=0, maxUnavailable=1))
    yield "rollout-without-surge", scenario(cluster, [replacing], edited(replacing, image="app:2"))
    db = stateful_set("db", 3, own)
    yield "stateful-set-rolls", scenario(cluster, [db], edited(db, image="app:2"))
    yield "drained", scenario(cluster, [web], drain("a"))
    yield "slice-arrives", scenario(bare, [web], gpus("b", 1))
    yield "daemon-set", scenario([*bare, gpus("a", 2)], [daemon_set("agent", own)], gpus("b", 1))
    alone = deployment("web", 1, sharing)
    yield "shared-claim", scenario([*cluster, shared], [alone], patch(alone, replicas=3))
    yield "shared-claim-drained", scenario([*cluster, shared], [alone], drain("a"))
