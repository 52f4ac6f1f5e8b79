//! From a pod to its ResourceClaims.

use std::rc::Rc;

use crate::api::{Pod, PodResourceClaim, ResourceClaim};
use crate::base::Sym;
use crate::cluster::Cluster;

/// The claims that the pod's `resourceClaims` stand for, in that order. `Err` is upstream's reason
/// for which the pod cannot be tried yet.
pub(crate) fn pod_claims(cluster: &Cluster, pod: &Pod) -> Result<Vec<Rc<ResourceClaim>>, String> {
    let (namespace, pod_name) = pod.metadata.key();
    let mut claims = Vec::new();
    for entry in &pod.spec.claim_sources {
        let name = claim_name(pod, entry)?;
        if name.is_empty() {
            continue;
        }
        let claim = (cluster.store.resource_claims.get(namespace, name))
            .ok_or_else(|| format!("could not find ResourceClaim \"{namespace}/{name}\""))?;
        if claim.metadata.is_terminating() {
            return Err(format!("resourceclaim \"{name}\" is being deleted"));
        }
        if entry.resource_claim_name.is_empty() && !claim.is_owned_by(pod) {
            return Err(format!(
                "ResourceClaim {namespace}/{name} was not created for pod {namespace}/{pod_name} \
                 (pod is not owner)"
            ));
        }
        claims.push(claim.clone());
    }
    Ok(claims)
}

/// Empty if the pod's status says that the entry needs no claim.
fn claim_name(pod: &Pod, entry: &PodResourceClaim) -> Result<Sym, String> {
    if !entry.resource_claim_name.is_empty() {
        return Ok(entry.resource_claim_name);
    }
    if entry.resource_claim_template_name.is_empty() {
        return Err(format!(
            "pod \"{}\", spec.resourceClaim \"{}\": none of the supported fields are set",
            pod.metadata.full_name(),
            entry.name
        ));
    }
    pod.generated_claim(entry.name).ok_or_else(|| {
        let pod = pod.metadata.full_name();
        format!("pod \"{pod}\": ResourceClaim not created yet")
    })
}

/// Every claim there is that the pod names or owns, each once, whatever its state.
pub(crate) fn claims_in_use(cluster: &Cluster, pod: &Pod) -> Vec<Rc<ResourceClaim>> {
    let named = pod.spec.claim_sources.iter().filter_map(|entry| {
        (cluster.store.resource_claims).get(pod.metadata.namespace, claim_name(pod, entry).ok()?)
    });
    let mut claims: Vec<Rc<ResourceClaim>> = Vec::new();
    for claim in named.chain(cluster.claims_owned_by(pod)) {
        if claims
            .iter()
            .all(|it| it.metadata.name != claim.metadata.name)
        {
            claims.push(claim.clone());
        }
    }
    claims
}
