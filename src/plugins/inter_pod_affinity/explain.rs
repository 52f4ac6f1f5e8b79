//! InterPodAffinity's explanations: the term at fault, and the pods that it matches.

use super::filter::Required;
use super::score::Preferred;
use crate::base::listed;
use crate::cluster::{PodInfo, TermKind};
use crate::plugins::prelude::*;
use crate::plugins::wording;

/// The domain of `key` that the node is in, and the pods there that pass `test`, if any do.
fn neighbours(
    cx: &Cx,
    view: &NodeView,
    key: Sym,
    test: impl Fn(&PodInfo) -> bool,
) -> Option<(String, String)> {
    let value = view.info.label(key)?;
    let domain = cx
        .cluster
        .nodes()
        .filter(|node| node.label(key) == Some(value));
    let pods = domain.flat_map(|node| &node.pods).chain(view.added);
    let names = listed(pods.filter(|pod| test(pod)).map(|pod| pod.name));
    (!names.is_empty()).then(|| (format!("{key}={value}"), names))
}

impl Required {
    pub fn findings(&self, cx: &Cx, view: &NodeView) -> Vec<Finding> {
        let (store, mut findings) = (&cx.cluster.store, Vec::new());
        if !self.satisfies_affinity(cx, view) {
            let terms = || cx.info.terms_of(TermKind::Required);
            let wanted = listed(terms().map(|term| wording::pods(&term.matcher)));
            for key in terms().map(|term| term.topology_key) {
                let is_wanted = |pod: &PodInfo| self.wanted.count(pod, store) > 0;
                let lack = match view.info.label(key) {
                    None => format!("{} has no {key} label", view.info.name()),
                    Some(_) if neighbours(cx, view, key, is_wanted).is_some() => continue,
                    Some(value) => format!("there is none in {key}={value}"),
                };
                let text = format!("must be near {wanted}; {lack}");
                findings.push(Finding::new(text, Obstacle::PodAffinity));
            }
        }
        for term in cx.info.terms_of(TermKind::RequiredAnti) {
            let matches = |pod: &PodInfo| term.matcher.matches(&pod.pod, store);
            if let Some((domain, names)) = neighbours(cx, view, term.topology_key, matches) {
                let avoided = wording::pods(&term.matcher);
                let text = format!("must keep away from {avoided}; {domain} has {names}");
                findings.push(Finding::new(text, Obstacle::PodAntiAffinity));
            }
        }
        let nominated = view.added.iter().flat_map(|pod| &pod.terms);
        let mut theirs: Vec<_> = cx.cluster.affinity_terms().chain(nominated).collect();
        theirs.retain(|term| {
            term.kind == TermKind::RequiredAnti && term.matcher.matches(cx.pod(), store)
        });
        for term in theirs {
            let holds = |pod: &PodInfo| pod.terms.contains(term);
            if let Some((domain, names)) = neighbours(cx, view, term.topology_key, holds) {
                let avoided = wording::pods(&term.matcher);
                let text = format!("the anti-affinity of {names} keeps {avoided} out of {domain}");
                findings.push(Finding::new(text, None));
            }
        }
        findings.dedup();
        findings
    }
}

impl Preferred {
    pub fn steps(&self, scored: &ScoredNode) -> Vec<String> {
        let terms = self.0.iter().filter_map(|(weight, tally)| {
            let count = tally.at(scored.node.id).filter(|&count| count > 0)?;
            Some(format!("{weight} × {count}"))
        });
        let (raw, normalized) = (scored.score.raw, scored.score.normalized);
        let sum = match terms.collect::<Vec<_>>().join(" + ") {
            none if none.is_empty() => "no term matches a pod in this node's domains: 0".to_owned(),
            terms => format!("each term's weight × the pods that it matches here: {terms} = {raw}"),
        };
        let all = || scored.raw_scores.iter().copied();
        let (lowest, highest) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
        let scaling = match highest > lowest {
            true => format!(
                "nodes range from {lowest} to {highest}: 100 × {} / {} = {normalized}",
                raw - lowest,
                highest - lowest
            ),
            false => format!("every node has {raw}, which becomes {normalized}"),
        };
        vec![sum, scaling]
    }
}
