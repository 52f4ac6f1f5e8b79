//! A lower request, across init and app containers.

use serde_json::{Value as Json, json};

use super::subject::under;
use super::{Disturbance, Remedy, Subject};
use crate::analysis::triage::diagnosis::obstacles;
use crate::api::{Quantity, ResourceName};
use crate::base::{Sym, listed};
use crate::plugins::amount;
use crate::trace::{Obstacle, Refusal};
use crate::yaml::Change;

const MI: i64 = 1 << 20;

impl Subject<'_> {
    /// The most with which these nodes have room for all the Pending pods, and then less, since
    /// other rules may keep the pods from using all of that room.
    pub(super) fn smaller_requests(&self, resource: Sym, cause: &[&Refusal]) -> Vec<Remedy> {
        let Some(name) = ResourceName::parse(resource) else {
            return Vec::new();
        };
        let wanted = self.pod.requests.get(name);
        let free = cause
            .iter()
            .flat_map(|it| obstacles(it))
            .filter_map(|it| match *it {
                Obstacle::Shortage {
                    resource: short,
                    missing,
                    ..
                } if short == resource => Some(wanted - missing),
                _ => None,
            });
        let free: Vec<i64> = free.filter(|&it| it > 0).collect();
        // Each of a DaemonSet's pods has its own node.
        let pods = if self.standing.follows_nodes {
            1
        } else {
            self.standing.pending.len() as i64
        };
        let (mut fits, mut too_much) = (0, wanted);
        while too_much - fits > 1 {
            let middle = fits + (too_much - fits) / 2;
            match free
                .iter()
                .fold(0_i64, |sum, it| sum.saturating_add(it / middle))
                >= pods
            {
                true => fits = middle,
                false => too_much = middle,
            }
        }
        let totals = [fits, fits / 4 * 3, fits / 2].map(|it| rounded_down(name, it));
        totals
            .into_iter()
            .filter_map(|total| self.request_in_all(resource, name, total))
            .collect()
    }

    fn request_in_all(&self, resource: Sym, name: ResourceName, total: i64) -> Option<Remedy> {
        let written = |container: &Json, field: &str| {
            let quantity: Quantity = container["resources"][field][resource.as_str()]
                .as_str()?
                .parse()
                .ok()?;
            Some(if name == ResourceName::Cpu {
                quantity.milli_value()
            } else {
                quantity.value()
            })
        };
        let request = |it: &Json| {
            written(it, "requests")
                .or(written(it, "limits"))
                .unwrap_or(0)
        };
        let (lasting, init): (Vec<_>, Vec<_>) = (self.containers()).partition(|(place, it)| {
            place.starts_with("containers") || it["restartPolicy"] == "Always"
        });
        let sum = lasting
            .iter()
            .fold(0_i64, |sum, it| sum.saturating_add(request(it.1)));
        let largest = lasting.iter().max_by_key(|it| request(it.1));
        let mut cuts = Vec::from_iter(
            largest
                .filter(|_| sum > total)
                .map(|it| (it, request(it.1) - (sum - total))),
        );
        cuts.extend(
            init.iter()
                .filter(|it| request(it.1) > total)
                .map(|it| (it, total)),
        );
        // One container cannot give up enough, or sidecars add to the init containers after them.
        let has_sidecars = lasting.iter().any(|it| it.0.starts_with("init"));
        if cuts.iter().any(|it| it.1 <= 0) || has_sidecars && !init.is_empty() {
            let wanted = i128::from(self.pod.requests.get(name).max(1));
            let scaled = |it: &Json| {
                rounded_down(
                    name,
                    (i128::from(request(it)) * i128::from(total) / wanted) as i64,
                )
            };
            let asking = lasting.iter().chain(&init).filter(|it| request(it.1) > 0);
            cuts = asking.map(|it| (it, scaled(it.1))).collect();
        }
        let left = cuts.iter().map(|it| it.1).min().filter(|&it| it > 0)?;
        let mut changes = Vec::new();
        for ((place, container), smaller) in &cuts {
            let smaller = json!(exactly(name, *smaller));
            // Other resources cannot be overcommitted, so their limit must equal the request.
            let fields = match name {
                ResourceName::Scalar(_) => &["requests", "limits"][..],
                _ => &["requests"],
            };
            for field in fields
                .iter()
                .filter(|it| fields.len() == 1 || written(container, it).is_some())
            {
                changes.push((
                    under(&format!("{place}.resources.{field}"), &resource),
                    Change::Set(smaller.clone()),
                ));
            }
        }
        let names = listed(cuts.iter().filter_map(|it| it.0.1["name"].as_str()));
        let label = match cuts[..] {
            [_] => format!(
                "lower the {resource} request of container \
             {names} to {}",
                amount(name, left)
            ),
            _ => format!(
                "lower the {resource} request to {} in containers \
             {names}",
                amount(name, total)
            ),
        };
        let disturbance = match total >= self.pod.requests.get(name) / 2 {
            true => Disturbance::MODEST,
            false => Disturbance::DRASTIC,
        };
        Some(
            self.on_pod(label, disturbance, changes)
                .of_family(&resource),
        )
    }
}

/// To a figure that someone would write.
fn rounded_down(name: ResourceName, amount: i64) -> i64 {
    let steps: &[i64] = match name {
        ResourceName::Cpu => &[100, 10],
        ResourceName::Scalar(name) if !name.starts_with("hugepages-") => &[],
        _ => &[1024 * MI, 128 * MI, 2 * MI],
    };
    let step = steps
        .iter()
        .find(|&&step| amount >= step.saturating_mul(5))
        .unwrap_or(&1);
    amount / step * step
}

fn exactly(name: ResourceName, value: i64) -> String {
    match name {
        ResourceName::Cpu => amount(name, value),
        _ => Quantity::from_value(value).to_string(),
    }
}
