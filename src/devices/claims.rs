//! From a pod to its ResourceClaims.

use std::rc::Rc;

use crate::api::{POD_CLAIM_NAME, Pod, PodResourceClaim, ResourceClaim};
use crate::base::Sym;
use crate::cluster::Cluster;
use crate::features::Behaviour;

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

/// Whatever its state.
pub(crate) fn claim_of_entry<'a>(
    cluster: &'a Cluster,
    pod: &Pod,
    entry: &PodResourceClaim,
) -> Option<&'a Rc<ResourceClaim>> {
    (cluster.store.resource_claims).get(pod.metadata.namespace, claim_name(pod, entry).ok()?)
}

/// Every claim there is that the pod names or owns, each once, whatever its state.
pub(crate) fn claims_in_use(cluster: &Cluster, pod: &Pod) -> Vec<Rc<ResourceClaim>> {
    let entries = pod.spec.claim_sources.iter();
    let named = entries.filter_map(|entry| claim_of_entry(cluster, pod, entry));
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

/// The claims that the pod lacks, made from their templates, and the pod with their names in its
/// status. `None` if a template is missing.
pub(crate) fn with_generated_claims(
    cluster: &Cluster,
    pod: &Pod,
) -> Option<(Pod, Vec<Rc<ResourceClaim>>)> {
    if !cluster.release.has(Behaviour::DynamicResources) {
        return None;
    }
    let (mut served, mut claims) = (pod.clone(), Vec::new());
    for entry in pod.entries_without_claim() {
        let claim = generated_claim(cluster, pod, entry)?;
        served
            .status
            .resource_claim_statuses
            .push(PodResourceClaim {
                name: entry.name,
                resource_claim_name: claim.metadata.name,
                ..PodResourceClaim::default()
            });
        claims.push(claim);
    }
    Some((served, claims))
}

/// The claim that was made for the entry before, or a new one.
fn generated_claim(
    cluster: &Cluster,
    pod: &Pod,
    entry: &PodResourceClaim,
) -> Option<Rc<ResourceClaim>> {
    let is_for_entry = |it: &&Rc<ResourceClaim>| {
        it.metadata.annotation(POD_CLAIM_NAME.into()) == Some(&entry.name)
    };
    if let Some(claim) = cluster.claims_owned_by(pod).find(is_for_entry) {
        return Some(claim.clone());
    }
    let templates = &cluster.store.claim_templates;
    let template = templates.get(pod.metadata.namespace, entry.resource_claim_template_name)?;
    let mut claim = ResourceClaim::generated(pod, &entry.name, (POD_CLAIM_NAME, &entry.name));
    claim.spec = template.spec.spec.clone();
    Some(Rc::new(claim))
}

/// Whether devices may have binding conditions.
pub(crate) fn waits_for_drivers(cluster: &Cluster) -> bool {
    let has = |behaviour| cluster.release.has(behaviour);
    has(Behaviour::DraBindingConditions) && has(Behaviour::DraDeviceStatus)
}

/// Calls each claim that is made from a template by its entry's name, so that the text is the same
/// for all the pods of a workload.
pub(crate) fn without_generated_names(text: &str, claims: &[Rc<ResourceClaim>]) -> String {
    let mut text = text.to_owned();
    for metadata in claims.iter().map(|it| &it.metadata) {
        if let Some(entry) = metadata.annotation(POD_CLAIM_NAME.into()) {
            text = text.replace(&metadata.full_name(), entry);
        }
    }
    text
}
