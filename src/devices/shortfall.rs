//! Says why a pod's claims get no devices on a node, where upstream says only that they do not.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::funnel::{RequestFunnel, Sifter, attribute_text, tallied};
use super::{Allocator, NoAllocation, Selectors, without_generated_names};
use crate::api::ResourceClaim;
use crate::base::{counted, listed};
use crate::cluster::{Cluster, NodeInfo, PoolDevice};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// Such as "request gpu needs 2 devices, and 1 is free: held by lab/notebook".
    pub cause: String,
    pub requests: Vec<RequestFunnel>,
}

struct Inquest<'a> {
    allocator: &'a Allocator,
    cluster: &'a Cluster,
    selectors: &'a Selectors,
    node: &'a NodeInfo,
    /// For each alternative, with the devices that it could have but for the constraints.
    funnels: Vec<(RequestFunnel, Vec<&'a PoolDevice>)>,
}

impl Allocator {
    /// `None` if the claims do get their devices there.
    pub fn shortfall(
        &self,
        cluster: &Cluster,
        selectors: &Selectors,
        node: &NodeInfo,
    ) -> Option<Shortfall> {
        let why = self.check(cluster, selectors, node).err()?;
        let devices = cluster.devices_of(node);
        let sifter = Sifter::new(self, cluster, selectors, &devices);
        let inquest = Inquest {
            allocator: self,
            cluster,
            selectors,
            node,
            funnels: sifter.funnels(),
        };
        let cause = match why {
            NoAllocation::Error(said) => without_generated_names(&said, &self.claims),
            NoAllocation::NotSimulated(said) => format!("not simulated: {said}"),
            _ if devices.pools.is_empty() => "no ResourceSlice publishes a device there".to_owned(),
            _ => (inquest
                .short_request()
                .or_else(|| inquest.broken_constraint()))
            .unwrap_or_else(|| inquest.rivalry()),
        };
        let requests = inquest.funnels.into_iter().map(|it| it.0).collect();
        Some(Shortfall { cause, requests })
    }

    /// From 0 to 1: for how much of the funnels there are too few devices left.
    pub fn distance(&self, cluster: &Cluster, selectors: &Selectors, node: &NodeInfo) -> f64 {
        let devices = cluster.devices_of(node);
        let mut sifter = Sifter::new(self, cluster, selectors, &devices);
        sifter.gives_reasons = false;
        let lacking = |funnel: &RequestFunnel| {
            let (wanted, steps) = (funnel.wanted.unwrap_or(1), funnel.steps().len());
            let missing = (0..steps).map(|it| wanted.saturating_sub(funnel.left_after(it)) as f64);
            match steps {
                0 => 1.0,
                _ => missing.sum::<f64>() / (wanted as f64 * steps as f64),
            }
        };
        let funnels = sifter.funnels();
        funnels.iter().map(|it| lacking(&it.0)).sum::<f64>() / funnels.len().max(1) as f64
    }
}

impl Inquest<'_> {
    /// A request none of whose alternatives has enough devices, whatever the others take.
    fn short_request(&self) -> Option<String> {
        self.allocator.requests.iter().find_map(|request| {
            let short = request.alternatives.clone().map(|it| self.shortage(it));
            Some(short.collect::<Option<Vec<_>>>()?.join("; and "))
        })
    }

    fn shortage(&self, alternative: usize) -> Option<String> {
        let funnel = &self.funnels[alternative].0;
        let constraints = self.allocator.alternatives[alternative].constraints.len();
        let steps = &funnel.steps()[..funnel.steps().len().saturating_sub(constraints)];
        let is_short = |&at: &usize| {
            // A request for all must have every one that matches.
            let lacks_some =
                || steps[at].is_about_holders && funnel.left_after(at) < funnel.left_after(at - 1);
            funnel.left_after(at) < funnel.wanted.unwrap_or(1)
                || funnel.wanted.is_none() && lacks_some()
        };
        let at = (0..steps.len()).find(is_short)?;
        let wanted = funnel
            .wanted
            .map_or("all that match".to_owned(), |it| counted(it, "device"));
        let left = match funnel.left_after(at) {
            0 => "none is".to_owned(),
            1 => "only 1 is".to_owned(),
            left => format!("only {left} are"),
        };
        let why = funnel
            .pools
            .iter()
            .map(|it| &it.steps[at].why_not)
            .filter(|it| !it.is_empty());
        let why = Some(listed(why))
            .filter(|it| !it.is_empty())
            .map(|it| format!(" ({it})"));
        let (request, test) = (funnel.request, &steps[at].test);
        Some(format!(
            "request {request} needs {wanted}, and {left} {test}{}",
            why.unwrap_or_default()
        ))
    }

    /// Whether the claims fit with only the constraints that `keeps`, counted across all claims.
    fn fits_with(&self, keeps: &dyn Fn(usize) -> bool) -> bool {
        let (mut claims, mut places) = (self.allocator.claims.clone(), 0..);
        for claim in &mut claims {
            let constraints = &mut Rc::<ResourceClaim>::make_mut(claim)
                .spec
                .devices
                .constraints;
            constraints.retain(|_| places.next().is_some_and(keeps));
        }
        Allocator::new(self.cluster, claims)
            .check(self.cluster, self.selectors, self.node)
            .is_ok()
    }

    fn broken_constraint(&self) -> Option<String> {
        let all = 0..self.allocator.constraints.len();
        (!all.is_empty() && self.fits_with(&|_| false)).then_some(())?;
        let name = |index: usize| {
            let constraint = &self.allocator.constraints[index];
            let rule = if constraint.is_distinct {
                "distinctAttribute"
            } else {
                "matchAttribute"
            };
            format!("{rule} {}", constraint.attribute)
        };
        let Some(broken) = all.clone().find(|&only| !self.fits_with(&|it| it == only)) else {
            return Some(format!(
                "each of {} can be met, but not all at once",
                listed(all.map(name))
            ));
        };
        let attribute = self.allocator.constraints[broken].attribute;
        let bound = self.allocator.alternatives.iter().zip(&self.funnels);
        let bound = bound.filter(|it| it.0.constraints.contains(&broken));
        let choices = bound.map(|(_, (funnel, usable))| {
            let values = tallied(
                usable
                    .iter()
                    .map(|it| attribute_text(it.attribute(attribute))),
            );
            let wanted = funnel.wanted.map_or("all".to_owned(), |it| it.to_string());
            format!(
                "{} needs {wanted}, and its free devices have {values}",
                funnel.request
            )
        });
        Some(format!(
            "{} cannot be met: {}",
            name(broken),
            Vec::from_iter(choices).join("; ")
        ))
    }

    fn rivalry(&self) -> String {
        match &self.funnels[..] {
            [(only, _)] => format!(
                "request {} has enough devices one at a time, but they draw on the same counters \
                 or capacity",
                only.request
            ),
            all => format!(
                "each of the requests {} could be met alone, but they need the same devices",
                listed(all.iter().map(|it| it.0.request))
            ),
        }
    }
}

impl Shortfall {
    /// The cause, and then a line for each request and pool.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.cause.clone()];
        for request in &self.requests {
            for pool in &request.pools {
                let steps = pool.steps.iter().map(|it| match it.why_not.as_str() {
                    "" => format!("{} {}", it.left, it.test),
                    why => format!("{} {} ({why})", it.left, it.test),
                });
                let steps = Vec::from_iter(steps).join(" → ");
                lines.push(format!("{} in {}: {steps}", request.request, pool.pool));
            }
        }
        lines
    }
}
