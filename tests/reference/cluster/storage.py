"""A stand-in for storage drivers: it provisions, attaches and deletes volumes at once."""

from __future__ import annotations

import threading
from contextlib import suppress

from cluster.mirror import Mirror
from cluster.objects import is_terminating, name_of, uid_of
from control_plane import Api, Json
from generate import HOST, ZONE, term

DISK, LOCAL_PATH = "disk.example.com", "rancher.io/local-path"
# The CSI driver to which the binder hands the claims of a kubernetes.io/aws-ebs class.
EBS = "ebs.csi.aws.com"
PROVISIONER = "volume.kubernetes.io/storage-provisioner"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def provisioned(claim: Json, driver: str, node: Json) -> Json:
    """The volume that `driver` makes for a claim whose pod goes to `node`."""
    name, meta = f"pvc-{uid_of(claim)}", claim["metadata"]
    sources: dict[str, Json] = {
        DISK: {"csi": {"driver": DISK, "volumeHandle": name}},
        LOCAL_PATH: {"local": {"path": f"/volumes/{name}"}},
        EBS: {"awsElasticBlockStore": {"volumeID": f"vol-{uid_of(claim)[:8]}"}},
    }
    spec = {key: claim["spec"][key] for key in ("accessModes", "storageClassName", "volumeMode")}
    spec |= sources[driver] | {
        "capacity": claim["spec"]["resources"]["requests"],
        "persistentVolumeReclaimPolicy": "Delete",
        "claimRef": {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
        | {key: meta[key] for key in ("namespace", "name", "uid")},
    }
    key = HOST if driver == LOCAL_PATH else ZONE
    if place := node["metadata"]["labels"].get(key):
        terms = [{"matchExpressions": [term(key, "In", place)]}]
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}}
    metadata = {"name": name, "annotations": {PROVISIONED_BY: driver}}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}


class Storage:
    def __init__(self, api: Api, mirror: Mirror) -> None:
        self.api, self.mirror = Api(api.port, api.token), mirror
        self.served_claims: set[str] = set()
        self.closed = False
        threading.Thread(target=self.serve, daemon=True).start()

    def close(self) -> None:
        self.closed = True

    def serve(self) -> None:
        with suppress(OSError):  # The server has stopped.
            while not self.closed:
                version = self.mirror.version
                self.provision()
                self.attach()
                self.delete_released()
                self.mirror.wait_for_change(version, 5)

    def provision(self) -> None:
        nodes = {name_of(node): node for node in self.mirror.all("Node")}
        for claim in self.mirror.all("PersistentVolumeClaim"):
            notes = claim["metadata"].get("annotations", {})
            driver, node = notes.get(PROVISIONER), nodes.get(notes.get(SELECTED_NODE))
            if (
                node
                and driver in (DISK, LOCAL_PATH, EBS)
                and uid_of(claim) not in self.served_claims
            ):
                self.served_claims.add(uid_of(claim))
                volume = provisioned(claim, driver, node)
                self.api.send("POST", self.api.path(volume, named=False), volume)

    def attach(self) -> None:
        for attachment in self.mirror.all("VolumeAttachment"):
            if not attachment["status"]["attached"]:
                path = self.api.path(attachment) + "/status"
                self.api.send("PATCH", path, {"status": {"attached": True}})

    def delete_released(self) -> None:
        for volume in self.mirror.all("PersistentVolume"):
            ours = PROVISIONED_BY in volume["metadata"].get("annotations", {})
            if ours and volume["status"]["phase"] == "Released" and not is_terminating(volume):
                self.api.send("DELETE", self.api.path(volume))
