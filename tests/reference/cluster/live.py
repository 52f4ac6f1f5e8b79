"""A control plane with its controllers and stand-ins, which is emptied between cases."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Sequence
from itertools import count

from cluster.audit import POLICY, Audit
from cluster.kubelets import Kubelets
from cluster.mirror import OWN_NAMESPACE, Mirror
from cluster.objects import WORKLOAD_KINDS, full_name, is_terminating, name_of
from cluster.scheduler import Scheduler
from cluster.storage import Storage
from control_plane import ALL_KINDS, ControlPlane, Json, Refused, kubectl, running

CONTROLLERS = (
    "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,cronjob,disruption,"
    "persistentvolume-binder,ephemeral-volume,pvc-protection,pv-protection,attachdetach,"
    "nodelifecycle,taint-eviction-controller,podgc,garbagecollector,resourcequota,"
    "resourceclaim-controller"
)
DEFAULT_TOLERATION_SECONDS = 3
NODE_MONITOR_SECONDS = 0.25
NODE_GRACE_SECONDS = 5
BINDER_SYNC_SECONDS = 1
QUOTA_SYNC_SECONDS = 3

# Changing these two shows that the controller manager and the scheduler are keeping up.
MARKER = {"name": "marker", "namespace": OWN_NAMESPACE}
MARKER_SPEC: Json = {"containers": [{"name": "c", "image": "none"}]}
MARKER_POD: Json = {
    "kind": "Pod",
    "metadata": MARKER,
    "spec": MARKER_SPEC | {"schedulingGates": [{"name": "never"}]},
}
MARKER_SET: Json = {
    "kind": "ReplicaSet",
    "metadata": MARKER,
    "spec": {
        "replicas": 0,
        "selector": {"matchLabels": {"app": "marker"}},
        "template": {"metadata": {"labels": {"app": "marker"}}, "spec": MARKER_SPEC},
    },
}


class Cluster(ControlPlane):
    """`with Cluster("1.34", []) as cluster:` gives an empty cluster whose controllers run."""

    def __init__(
        self, release: str, admission: Sequence[str], gates: dict[str, bool] | None = None
    ) -> None:
        super().__init__(release, gates)
        self.admission = list(admission)
        self.serials = count(1)

    def api_server_flags(self) -> list[str]:
        (self.dir / "audit-policy.json").write_text(json.dumps(POLICY))
        return [
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            *(f"--enable-admission-plugins={plugin}" for plugin in self.admission),
            f"--default-not-ready-toleration-seconds={DEFAULT_TOLERATION_SECONDS}",
            f"--default-unreachable-toleration-seconds={DEFAULT_TOLERATION_SECONDS}",
            f"--audit-policy-file={self.dir}/audit-policy.json",
            f"--audit-log-path={self.dir}/audit.log",
            "--audit-log-maxsize=100000",
        ]

    def start(self) -> None:
        super().start()
        self.api.wait_for(f"/api/v1/namespaces/{OWN_NAMESPACE}")
        self.api.create(MARKER_POD)
        self.api.create(MARKER_SET)
        command = [
            str(self.bin / "kube-controller-manager"),
            f"--kubeconfig={self.dir}/kubeconfig",
            f"--controllers={CONTROLLERS}",
            *self.gate_flags,
            f"--flex-volume-plugin-dir={self.dir}/plugins",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=1000",
            "--kube-api-burst=1000",
            f"--node-monitor-period={NODE_MONITOR_SECONDS}s",
            f"--node-monitor-grace-period={NODE_GRACE_SECONDS}s",
            "--node-eviction-rate=1000",
            f"--pvclaimbinder-sync-period={BINDER_SYNC_SECONDS}s",
            f"--resource-quota-sync-period={QUOTA_SYNC_SECONDS}s",
        ]
        log = self.stack.enter_context((self.dir / "controllers.log").open("wb"))
        self.stack.enter_context(running(command, log))
        self.mirror = Mirror(self.api)
        self.audit = Audit(self.dir / "audit.log")
        self.kubelets = Kubelets(self.api, self.mirror)
        self.scheduling = Scheduler(self)
        for part in (self.audit.file, self.kubelets, self.scheduling):
            self.stack.callback(part.close)
        self.stack.callback(Storage(self.api, self.mirror).close)
        self.await_controllers()

    def kubectl_command(self, *arguments: str) -> list[str]:
        own = [f"--kubeconfig={self.dir}/kubeconfig", f"--cache-dir={self.dir}/kubectl"]
        return [str(kubectl(self.release)), *own, *arguments]

    def kubectl(self, *arguments: str, text: str = "") -> str:
        command = self.kubectl_command(*arguments)
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, env={}, check=False, timeout=60
        )
        if done.returncode:
            raise Refused(f"kubectl {arguments[0]}: {done.stderr.strip()[-600:]}")
        return done.stdout

    def await_controllers(self) -> None:
        """Wait until the controller manager has handled a change that is made now."""
        change = {"spec": {"minReadySeconds": next(self.serials)}}
        stored = json.loads(self.api.text("PATCH", self.api.path(MARKER_SET), change))["metadata"]

        def handled() -> bool:
            status = self.mirror.objects["ReplicaSet"].get(stored["uid"], {}).get("status", {})
            return bool(status.get("observedGeneration") == stored["generation"])

        self.mirror.wait_for(handled, "the controller manager does not answer", 60)

    def await_scheduler(self) -> None:
        """Wait until the scheduler has seen a change that is made now."""
        change = {"metadata": {"annotations": {"serial": str(next(self.serials))}}}
        self.api.text("PATCH", self.api.path(MARKER_POD), change)
        self.scheduling.read_until("Update event for unscheduled pod", full_name(MARKER_POD))

    def remove(self, obj: Json) -> None:
        path = self.api.path(obj)
        self.api.send("DELETE", path + "?gracePeriodSeconds=0&propagationPolicy=Background")
        if obj["metadata"].get("finalizers") and is_terminating(obj):
            self.api.send("PATCH", path, {"metadata": {"finalizers": None}})
        if obj["kind"] == "Namespace":  # No namespace controller runs.
            self.api.send("PUT", path + "/finalize", {"metadata": {"name": name_of(obj)}})

    def clear(self) -> None:
        """Delete what a case made, owners first, and let the controllers forget it."""
        had_nodes = bool(self.mirror.all("Node"))
        deadline = time.time() + 60
        while self.mirror.all(*ALL_KINDS):
            for kinds in (WORKLOAD_KINDS, ("Pod",), reversed(ALL_KINDS)):
                for obj in self.mirror.all(*kinds):
                    self.remove(obj)
            self.await_controllers()
            if time.time() > deadline:
                raise TimeoutError("the cluster does not empty")
        if had_nodes:
            time.sleep(NODE_MONITOR_SECONDS)
            self.await_controllers()
        self.mirror.ever.clear()
        for part in (self.audit, self.kubelets, self.scheduling):
            part.reset()
