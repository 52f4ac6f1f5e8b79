//! ImageLocality: scores a node by the size of the pod's images that it holds, from 0 at 23 MiB to
//! 100 at 1000 MiB for each container. An image counts in proportion to the share of nodes that
//! hold it, so that one warm node does not draw every replica. Upstream: `plugins/imagelocality`.

use super::prelude::*;
use super::wording::amount;
use crate::api::ResourceName;
use crate::base::sym;
use crate::cluster::ImageState;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "ImageLocality",
        "Prefers nodes that already hold the pod's images.",
        &[Point::Score],
        || ImageLocality,
    ))
}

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

/// The pod's images that some node holds, and the sum of sizes that scores 100.
fn wanted_images<'a>(cx: &Cx<'a>) -> (Vec<(Sym, &'a ImageState)>, i64) {
    let spec = &cx.pod().spec;
    let init = if cx.has(Behaviour::ImageLocalityCountsInitContainers) {
        spec.init_containers.as_slice()
    } else {
        &[]
    };
    let volumes = (spec.volumes.iter()).filter(|_| cx.has(Behaviour::ImageLocalityCountsVolumes));
    let images = (init.iter().chain(&spec.containers).map(|it| it.image))
        .chain(volumes.filter_map(|it| Some(it.image.as_ref()?.reference)))
        .filter(|_| cx.cluster.has_images())
        .filter_map(|image| Some((image, cx.cluster.image(normalized(image))?)))
        .collect();
    (
        images,
        MAX_CONTAINER_THRESHOLD * (init.len() + spec.containers.len()) as i64,
    )
}

/// If the node holds the image: how many nodes do, and the size that it counts as.
#[inline]
fn held(cx: &Cx, image: &ImageState, node: &NodeInfo) -> Option<(usize, i64)> {
    let at_arrival = *image.nodes.get(&node.id).filter(|_| !node.emptied)?;
    let holders = if cx.has(Behaviour::ImageSpreadAtArrival) {
        at_arrival
    } else {
        image.nodes.len()
    };
    let share = holders as f64 / cx.cluster.order().len() as f64;
    Some((holders, (image.size as f64 * share) as i64))
}

impl QueuePlugin for ImageLocality {}

impl Plugin for ImageLocality {
    type State = ();

    fn scores_nodes_alike(&self, cx: &Cx, (): &()) -> bool {
        wanted_images(cx).0.is_empty()
    }

    fn score(&self, cx: &Cx, (): &(), nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let (images, max_threshold) = wanted_images(cx);
        if images.is_empty() {
            return Ok(());
        }
        for (info, score) in nodes.iter().zip(scores) {
            let sum = images
                .iter()
                .filter_map(|(_, image)| held(cx, image, info))
                .fold(0i64, |sum, (_, size)| sum.saturating_add(size))
                .clamp(MIN_THRESHOLD, max_threshold);
            *score = share_of(sum - MIN_THRESHOLD, max_threshold - MIN_THRESHOLD);
        }
        Ok(())
    }

    fn explain_score(&self, cx: &Cx, (): &(), scored: &ScoredNode) -> Vec<String> {
        let (images, max_threshold) = wanted_images(cx);
        let (bytes, nodes) = (
            |size| amount(ResourceName::Memory, size),
            cx.cluster.order().len(),
        );
        let step = |&(name, image): &(Sym, &ImageState)| {
            let (holders, size) = held(cx, image, scored.node)?;
            let (whole, size) = (bytes(image.size), bytes(size));
            Some(format!(
                "{name}: {whole} × {holders} of {nodes} nodes that hold it = {size}"
            ))
        };
        let mut steps: Vec<_> = images.iter().filter_map(step).collect();
        let (low, high, raw) = (bytes(MIN_THRESHOLD), bytes(max_threshold), scored.score.raw);
        steps.push(match steps.is_empty() {
            true => "the node holds none of the pod's images: 0".to_owned(),
            false => format!("the sum, on a scale from 0 at {low} to 100 at {high}: {raw}"),
        });
        steps
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["ImageLocality"]);
        let holding = |name| {
            let image = format!("{{names: ['ml:latest'], sizeBytes: {}}}", 1000 << 20);
            node(name, "", &format!("status: {{images: [{image}]}}"))
        };
        let using = |image| pod("p", "", &format!("containers: [{{image: '{image}'}}]"));
        table.nodes(
            "an image on half of the nodes counts as half its size",
            &[holding("a"), plain_node("b"), using("ml:latest")],
            &["a: 48", "b: 0"],
        );
        table.nodes(
            "an image with no tag is the latest",
            &[holding("a"), holding("b"), using("ml")],
            &["a: 100", "b: 100"],
        );
        let mounting = pod("p", "", "volumes: [{name: v, image: {reference: ml}}]");
        let mounting = [holding("a"), plain_node("b"), mounting];
        table.nodes(
            "an image volume does not count",
            &mounting,
            &["a: 0", "b: 0"],
        );
        table.on("1.36").nodes(
            "until 1.36, where only containers raise the bar",
            &mounting,
            &["a: 48", "b: 0"],
        );
        table.nodes(
            "another tag is another image",
            &[holding("a"), holding("b"), using("ml:2")],
            &["a: 0", "b: 0"],
        );
    }
}
