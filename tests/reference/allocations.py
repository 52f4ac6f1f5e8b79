"""The devices that the API server shows in a bound pod's claims."""

from __future__ import annotations

from control_plane import Api, Json

RESULT_KEYS = ("request", "driver", "pool", "device")


def claim_names(pod: Json) -> list[str]:
    """The claims that a stored pod names, and those that were made for it."""
    status = pod["status"]
    entries = [
        *pod["spec"].get("resourceClaims", []),
        *status.get("resourceClaimStatuses", []),
        status.get("extendedResourceClaimStatus", {}),
    ]
    return [entry["resourceClaimName"] for entry in entries if "resourceClaimName" in entry]


def allocations(api: Api, pod: Json) -> Json:
    """By allocated claim. A generated name is given without its random end."""
    stored = api.get(api.path(pod))
    namespace, found = stored["metadata"]["namespace"], {}
    for name in claim_names(stored):
        claim = api.get(f"{api.root('ResourceClaim')}/namespaces/{namespace}/resourceclaims/{name}")
        if allocation := claim["status"].get("allocation"):
            results = allocation["devices"].get("results", [])
            found[f"{namespace}/{claim['metadata'].get('generateName', name)}"] = [
                {key: result[key] for key in RESULT_KEYS} for result in results
            ]
    return {"allocations": found} if found else {}
