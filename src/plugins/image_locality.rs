//! ImageLocality: scores a node by the size of the pod's images that it holds, from 0 at 23 MiB to
//! 100 at 1000 MiB for each container. An image counts in proportion to the share of nodes that
//! hold it, so that one warm node does not draw every replica. Upstream: `plugins/imagelocality`.

use super::prelude::*;
use crate::base::sym;

const MIN_THRESHOLD: i64 = 23 << 20;
const MAX_CONTAINER_THRESHOLD: i64 = 1000 << 20;

pub struct ImageLocality;

/// An image with no tag is `:latest`. The registry is not filled in, so `nginx` is not
/// `docker.io/library/nginx`.
fn normalized(image: Sym) -> Sym {
    if image.rfind(':') <= image.rfind('/') {
        sym(&[&image, ":latest"].concat())
    } else {
        image
    }
}

impl QueuePlugin for ImageLocality {}

impl Plugin for ImageLocality {
    type State = ();

    fn score(&self, cx: &Cx, (): &(), nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let spec = &cx.pod().spec;
        let init = if cx.has(Behaviour::ImageLocalityCountsInitContainers) {
            spec.init_containers.as_slice()
        } else {
            &[]
        };
        let images: Vec<_> = init
            .iter()
            .chain(&spec.containers)
            .filter_map(|container| cx.cluster.image(normalized(container.image)))
            .collect();
        if images.is_empty() {
            return Ok(());
        }
        let max_threshold = MAX_CONTAINER_THRESHOLD * (init.len() + spec.containers.len()) as i64;
        let node_count = cx.cluster.order().len() as f64;
        for (info, score) in nodes.iter().zip(scores).filter(|(info, _)| !info.emptied) {
            let held = images.iter().filter_map(|image| {
                let at_arrival = *image.nodes.get(&info.id)?;
                let holders = if cx.has(Behaviour::ImageSpreadAtArrival) {
                    at_arrival
                } else {
                    image.nodes.len()
                };
                Some((image.size as f64 * (holders as f64 / node_count)) as i64)
            });
            let sum = held
                .fold(0, i64::saturating_add)
                .clamp(MIN_THRESHOLD, max_threshold);
            *score = MAX_NODE_SCORE * (sum - MIN_THRESHOLD) / (max_threshold - MIN_THRESHOLD);
        }
        Ok(())
    }
}
