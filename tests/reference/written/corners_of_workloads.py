"""Rollouts, what `kubectl apply` keeps and removes, and Jobs."""

from __future__ import annotations

from cluster.build import (
    Cases,
    apart,
    bare,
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
    set_labels,
    set_taints,
    stateful_set,
    three_zones,
    tolerating,
    two_nodes,
    workload,
)
from control_plane import Json
from generate import HOST, obj
from written.build import container, node, taint


def too_big(subject: Json) -> Json:
    return edited(subject, resources={"requests": {"cpu": "99"}})


def newer(subject: Json) -> Json:
    return edited(subject, image="app:2")


def applying() -> Cases:
    nodes, web = two_nodes(), deployment("web", 2)
    yield "apply-unchanged", scenario(nodes, [web, {"cordon": "a"}], web)
    yield "apply-image", scenario(nodes, [web, {"cordon": "a"}], newer(web))
    with_env = edited(web, env=[{"name": "MODE", "value": "fast"}])
    yield "apply-env", scenario(nodes, [web, {"cordon": "a"}], with_env)
    yield "apply-removes-env", scenario(nodes, [with_env, {"cordon": "a"}], web)
    respelled = edited(
        web, resources={"requests": {"cpu": "1000m"}}, imagePullPolicy="IfNotPresent"
    )
    yield "apply-respelled", scenario(nodes, [web, {"cordon": "a"}], respelled)
    on_b = {"nodeSelector": {HOST: "b"}}
    pinned = deployment("web", 2, pod_spec("1", **on_b))
    yield "apply-removes-selector", scenario(nodes, [pinned], web)
    patched = patch(web, template={"spec": on_b})
    yield (
        "apply-keeps-patched-selector",
        scenario(nodes, [deployment("web", 1), patched], newer(web)),
    )
    tolerant = deployment("web", 2, pod_spec(tolerations=[tolerating("x")]))
    yield "apply-removes-toleration", scenario(nodes, [set_taints("a", taint("x")), tolerant], web)
    yield (
        "apply-removes-requests",
        scenario(nodes, [too_big(web)], deployment("web", 2, pod_spec(""))),
    )
    two = [container(requests={"cpu": "1"}, image="app:1"), container("proxy", {"cpu": "99"})]
    yield (
        "apply-removes-container",
        scenario(nodes, [deployment("web", 2, pod_spec(containers=two))], web),
    )
    unset = deployment("web", None)
    yield "apply-drops-replicas", scenario(nodes, [deployment("web", 3)], unset)
    yield "apply-never-had-replicas", scenario(nodes, [unset, patch(web, replicas=3)], newer(unset))
    yield "apply-resets-replicas", scenario(nodes, [web, patch(web, replicas=4)], web)
    yield "apply-rolls-back", scenario(nodes, [web, too_big(web)], web)
    for kind in ("ReplicaSet", "ReplicationController"):
        grown = too_big(workload(kind, "web", 3, None))
        yield f"apply-{kind.lower()}", scenario(nodes, [workload(kind, "web", 2, None)], grown)


def deployments() -> Cases:
    nodes = three_zones()
    for name, strategy in (
        ("default", {}),
        ("no-surge", rolling(maxSurge=0, maxUnavailable=2)),
        ("percents", rolling(maxSurge="50%", maxUnavailable="50%")),
        ("rounds-to-zero", rolling(maxSurge=0, maxUnavailable="10%")),
        ("recreate", {"type": "Recreate"}),
    ):
        web = deployment("web", 5, strategy=strategy)
        yield f"stuck-rollout-{name}", scenario(nodes, [web], too_big(web))
    web = deployment("web", 4)
    yield "stuck-rollout-scaled-up", scenario(nodes, [web, too_big(web)], patch(web, replicas=9))
    yield "stuck-rollout-scaled-down", scenario(nodes, [web, too_big(web)], patch(web, replicas=2))
    yield "stuck-rollout-again", scenario(nodes, [web, too_big(web)], newer(too_big(web)))
    yield "stuck-rollout-drained", scenario(nodes, [web, too_big(web)], drain("a"))
    paused = [web, patch(web, paused=True)]
    yield "rollout-paused", scenario(nodes, paused, newer(deployment("web", 5)))
    spaced = deployment("web", 3, apart("web"))
    yield "rollout-anti-affinity", scenario(nodes, [spaced], newer(spaced))
    spaced = deployment("web", 3, apart("web"), strategy=rolling(maxSurge=1, maxUnavailable=1))
    yield "rollout-anti-affinity-with-room", scenario(nodes, [spaced], newer(spaced))


def stateful_sets() -> Cases:
    only, first = [node("a", "8")], delete(bare("db-0"))
    typed = stateful_set("db", 3, updateStrategy={"type": "RollingUpdate"})
    yield "statefulset-no-partition", scenario(only, [typed], too_big(typed), first)
    db = stateful_set("db", 3)
    yield "statefulset-default-partition", scenario(only, [db], too_big(db), first)
    yield "statefulset-rolled-back", scenario(only, [db, too_big(db)], db)
    parallel = stateful_set("db", 3, podManagementPolicy="Parallel")
    yield "statefulset-parallel-stuck", scenario(only, [parallel], too_big(parallel))
    yield (
        "statefulset-parallel-rolled-back",
        scenario(only, [parallel, too_big(parallel)], parallel),
    )
    canary = stateful_set("db", 3, updateStrategy=rolling(partition=2))
    yield "statefulset-partition", scenario(only, [canary], newer(canary), first)
    manual = stateful_set("db", 3, updateStrategy={"type": "OnDelete"})
    yield "statefulset-on-delete", scenario(only, [manual], newer(manual), first)


def daemon_sets() -> Cases:
    nodes, agent = three_zones(), daemon_set("agent")
    tainted = set_taints("b", taint("x"))
    yield "daemonset-tainted", scenario(nodes, [agent], tainted)
    yield "daemonset-tainted-rollout", scenario(nodes, [agent], tainted, newer(agent))
    yield "daemonset-stuck-rollout", scenario(nodes, [agent], too_big(agent))
    surging = daemon_set("agent", updateStrategy=rolling(maxSurge=1, maxUnavailable=0))
    yield "daemonset-stuck-surge", scenario(nodes, [surging], too_big(surging))
    yield "daemonset-tainted-surge", scenario(nodes, [surging], tainted, newer(surging))
    large = daemon_set("agent", pod_spec("4"))
    yield "daemonset-rollout-with-one-pending", scenario(nodes, [large], newer(large))
    pooled = daemon_set("agent", pod_spec(nodeSelector={"pool": "x"}))
    moves = set_labels("b", {"pool": "x"}), set_labels("a", {"pool": None})
    yield (
        "daemonset-follows-labels",
        scenario(nodes, [set_labels("a", {"pool": "x"}), pooled], *moves),
    )


def jobs() -> Cases:
    nodes = two_nodes()
    held, going = job("batch", 3, pod_spec("6"), suspend=True), job("batch", 3, pod_spec("6"))
    yield "job-suspended", scenario(nodes, [held])
    yield "job-resumed", scenario(nodes, [held], patch(held, suspend=False))
    yield "job-suspended-later", scenario(nodes, [going], patch(going, suspend=True))
    pause = patch(going, suspend=True), patch(going, suspend=False)
    yield "job-suspended-and-resumed", scenario(nodes, [going], *pause)
    yield (
        "job-managed-by",
        scenario(nodes, [job("remote", 2, managedBy="kueue.x-k8s.io/multikueue")]),
    )
    own = job("local", 2, managedBy="kubernetes.io/job-controller")
    yield "job-managed-by-its-controller", scenario(nodes, [], own)
    yield "job-few-completions", scenario(nodes, [], job("batch", 4, completions=2))
    nowhere = job("nightly", 1, pod_spec(nodeSelector={"pool": "batch"}))
    spec = {
        "schedule": "* * * * *",
        "concurrencyPolicy": "Forbid",
        "jobTemplate": {"spec": nowhere["spec"]},
    }
    yield "cronjob", scenario(nodes, [], obj("batch/v1", "CronJob", "nightly", spec=spec))


def cases() -> Cases:
    for group in (applying, deployments, stateful_sets, daemon_sets, jobs):
        yield from group()
