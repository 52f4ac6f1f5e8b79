"""The clusters that speed.py times. In each, every pending pod ends on a node."""

from __future__ import annotations

import random

from control_plane import Json
from generate import HOST, ZONE, obj, term
from generate_devices import ATTRIBUTES, CAPACITY, NUMA, cel
from written.devices import device_claim, device_class, entry, exactly, gpu, gpus, of_model

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
POOLS = [f"pool-{n}" for n in range(7)]
APPS = 300


def of_app(app: str, topology: str) -> Json:
    return {"topologyKey": topology, "labelSelector": {"matchLabels": {"app": app}}}


def spread(app: str, topology: str, skew: int, policy: str = "DoNotSchedule") -> Json:
    constraint = of_app(app, topology) | {"maxSkew": skew, "whenUnsatisfiable": policy}
    return {"topologySpreadConstraints": [constraint]}


def required(kind: str, peers: Json) -> Json:
    return {"affinity": {kind: {REQUIRED: [peers]}}}


def preferred(kind: str, peers: Json, weight: int) -> Json:
    return {"affinity": {kind: {PREFERRED: [{"weight": weight, "podAffinityTerm": peers}]}}}


ONE_APP: dict[str, Json] = {
    "basic": {},
    "default-spread": {},
    "zone-spread": spread("web", ZONE, 5),
    "anti-affinity": required("podAntiAffinity", of_app("web", HOST)),
    "preferred-affinity": preferred("podAffinity", of_app("web", HOST), 1),
}
WORKLOADS = [*ONE_APP, "preemption", "many-workloads", "devices"]
# The nodes and pending pods of a workload, unless others are asked for.
SIZES = dict.fromkeys(WORKLOADS, (5000, 3000)) | {"devices": (1000, 2000)}
MODELS = {"a100": "40Gi", "h100": "80Gi"}


def node(n: int, cores: int) -> Json:
    room = {"cpu": str(cores), "memory": "32Gi", "pods": "110"}
    made = obj("v1", "Node", f"node-{n}", status={"allocatable": room})
    made["metadata"]["labels"] = {HOST: f"node-{n}", ZONE: f"zone-{n // 3 % 3}"}
    return made


def asking(millicores: int, mebibytes: int) -> Json:
    requests = {"cpu": f"{millicores}m", "memory": f"{mebibytes}Mi"}
    return {"containers": [{"name": "app", "image": "pause", "resources": {"requests": requests}}]}


def pod(n: int, labels: dict[str, str], spec: Json) -> Json:
    made = obj("v1", "Pod", f"pod-{n}", spec=spec)
    made["metadata"]["labels"] = labels
    return made


def service(app: str) -> Json:
    return obj("v1", "Service", app, spec={"selector": {"app": app}, "ports": [{"port": 80}]})


def on_every_fifth(n: int, nodes: int) -> Json:
    return {"nodeName": f"node-{n * 5}"} if n < nodes // 5 else {}


def one_app(workload: str, nodes: int, pending: int) -> list[Json]:
    """`nodes` nodes, a running pod on every fifth, and pods whose requests all differ."""
    objects = [service("web")] if workload == "default-spread" else []
    objects += [node(n, 4 << n % 3) for n in range(nodes)]
    for n in range(nodes // 5 + pending):
        spec = asking(100 + n % 97, 200 + n % 401) | ONE_APP[workload] | on_every_fifth(n, nodes)
        objects.append(pod(n, {"app": "web"}, spec))
    return objects


def preemption(nodes: int, pending: int) -> list[Json]:
    """Two pods fill each node. A pending pod needs one of them gone, and a node of its own."""
    if pending > nodes:
        raise SystemExit("preemption needs a node for each pending pod")
    objects = [
        obj("scheduling.k8s.io/v1", "PriorityClass", f"level-{level}", value=level * 100)
        for level in range(6)
    ]
    objects += [node(n, 4) for n in range(nodes)]
    for n in range(nodes * 2):
        place = {"nodeName": f"node-{n // 2}", "priorityClassName": f"level-{n % 5}"}
        objects.append(pod(n, {"app": "filler"}, asking(1800 + n % 97, 200 + n % 401) | place))
    for n in range(nodes * 2, nodes * 2 + pending):
        spec = asking(2001 + n % 97, 200 + n % 401) | {"priorityClassName": "level-5"}
        objects.append(pod(n, {"app": "web"}, spec))
    return objects


def app_spec(app: str, chance: random.Random) -> Json:
    """Requests, one rule about other pods or none, and one about nodes or none."""
    other, weight = f"app-{chance.randrange(APPS)}", chance.randint(1, 100)
    about_pods: list[Json] = [
        {},
        {},
        spread(app, ZONE, chance.randint(1, 3)),
        spread(app, HOST, 1, "ScheduleAnyway"),
        required("podAntiAffinity", of_app(app, HOST)),
        required("podAffinity", of_app(app, ZONE)),
        preferred("podAntiAffinity", of_app(app, ZONE), weight),
        preferred("podAffinity", of_app(other, HOST), weight),
    ]
    spec = asking(chance.randint(50, 500), chance.randint(64, 1024)) | chance.choice(about_pods)
    pools = {"matchExpressions": [term("pool", "In", *chance.sample(POOLS, 3))]}
    tolerant = {"tolerations": [{"key": "dedicated", "operator": "Exists"}]}
    match chance.randrange(6):
        case 0:
            spec |= tolerant
        case 1:
            spec |= tolerant | {"nodeSelector": {"pool": chance.choice(POOLS)}}
        case 2:
            only = {REQUIRED: {"nodeSelectorTerms": [pools]}}
            spec.setdefault("affinity", {})["nodeAffinity"] = only
        case 3:
            rather = {PREFERRED: [{"weight": weight, "preference": pools}]}
            spec.setdefault("affinity", {})["nodeAffinity"] = rather
    return spec


def many_workloads(nodes: int, pending: int) -> list[Json]:
    """The pods of 300 different ReplicaSets, shuffled, on seven pools of which one is tainted."""
    chance = random.Random(0)
    objects = [node(n, 4 << n % 3) for n in range(nodes)]
    for n, made in enumerate(objects):
        made["metadata"]["labels"]["pool"] = POOLS[n % len(POOLS)]
        if n % len(POOLS) == 0:
            made["spec"] = {"taints": [{"key": "dedicated", "effect": "NoSchedule"}]}
    sets = []
    for n in range(APPS):
        app = f"app-{n}"
        labels = {"app": app, "team": f"team-{n % 20}"}
        template = {"metadata": {"labels": labels}, "spec": app_spec(app, chance)}
        spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}
        sets.append(obj("apps/v1", "ReplicaSet", app, spec=spec))
        sets[-1]["metadata"]["uid"] = f"uid-of-{app}"
        objects += [sets[-1], service(app)] if n % 2 else [sets[-1]]
    for n, owner in enumerate(chance.choices(sets, k=nodes // 5 + pending)):
        owner["spec"]["replicas"] += 1
        template = owner["spec"]["template"]
        made = pod(n, template["metadata"]["labels"], template["spec"] | on_every_fifth(n, nodes))
        reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "controller": True}
        made["metadata"]["ownerReferences"] = [reference | owner["metadata"]]
        objects.append(made)
    return objects


def eight_gpus(n: int) -> Json:
    model, memory = list(MODELS.items())[n % len(MODELS)]
    cards = [gpu(index, model, capacity={"memory": {"value": memory}}) for index in range(8)]
    for index, card in enumerate(cards):
        card["attributes"][NUMA] = {"int": index // 4}
    return gpus(f"node-{n}", 0, devices=cards)


def gpu_claim(n: int) -> Json:
    """One, two or four GPUs, by turns with a selector, a constraint, both or neither."""
    large = cel(f'{CAPACITY}.memory.compareTo(quantity("80Gi")) >= 0')
    known = cel(f'{ATTRIBUTES}.model in ["a100", "h100"]')
    together = {"constraints": [{"matchAttribute": NUMA}]}
    request, rest = [
        (exactly(), {}),
        (exactly(selectors=of_model("a100")), {}),
        (exactly(selectors=large), {}),
        (exactly(count=2), together),
        (exactly(count=4, selectors=known), together),
    ][n % 5]
    return device_claim(f"claim-{n}", request, **rest)


def devices(nodes: int, pending: int) -> list[Json]:
    """Nodes of eight GPUs, of two models, and a ResourceClaim for each pod."""
    if pending > 2 * nodes:
        raise SystemExit("devices needs a node for every two pending pods")
    objects = [device_class(), *(node(n, 32) for n in range(nodes)), *map(eight_gpus, range(nodes))]
    for n in range(pending):
        claim = gpu_claim(n)
        spec = asking(100 + n % 97, 200 + n % 401) | {"resourceClaims": [entry(claim)]}
        objects += [claim, pod(n, {"app": "train"}, spec)]
    return objects


def cluster(workload: str, nodes: int, pending: int) -> list[Json]:
    if workload == "preemption":
        return preemption(nodes, pending)
    if workload == "many-workloads":
        return many_workloads(nodes, pending)
    if workload == "devices":
        return devices(nodes, pending)
    return one_app(workload, nodes, pending)
