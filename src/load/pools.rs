//! Pools that are declared, whether or not they have nodes: NodeTemplates and Karpenter's
//! NodePools.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::node_template;
use crate::api::{Labels, Named, Node, Requirement, Taint, set_defaults};
use crate::base::SourceFile;
use crate::features::Release;
use crate::yaml::{Value, decode, read};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodePool {
    pub metadata: Named,
    pub spec: NodePoolSpec,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodePoolSpec {
    pub template: NodeClaimTemplate,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeClaimTemplate {
    pub metadata: NodeClaimMetadata,
    pub spec: NodeClaimSpec,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeClaimMetadata {
    pub labels: Labels,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeClaimSpec {
    pub requirements: Vec<Requirement>,
    pub taints: Vec<Taint>,
}

impl NodePool {
    pub fn read(document: &Value) -> Option<Self> {
        let is_karpenters = document.text_at("kind")? == "NodePool"
            && document.text_at("apiVersion")?.starts_with("karpenter.sh/");
        is_karpenters.then(|| Some(decode(document, |_, _| false).ok()?.0))?
    }

    pub fn to_json(&self) -> serde_json::Value {
        let Self { metadata, spec } = self;
        json!({"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": metadata, "spec": spec})
    }
}

#[derive(Default)]
pub(crate) struct DeclaredPools {
    /// A node for each zone of each NodeTemplate whose count is 0, with the template's name.
    pub empty: Vec<(String, Rc<Node>)>,
    pub karpenter: Vec<NodePool>,
}

impl DeclaredPools {
    /// No run reads these, so they are looked up only when a question needs them.
    pub fn in_files(files: &[SourceFile], release: Release) -> Self {
        let mut pools = Self::default();
        let mentions = |file: &&SourceFile| {
            file.text.contains("NodePool") || file.text.contains(node_template::KIND)
        };
        for file in files.iter().filter(mentions) {
            _ = read(&file.text, 0, &mut |document, _| {
                pools.karpenter.extend(NodePool::read(&document));
                if node_template::is_one(&document) {
                    pools.add_if_empty(document.to_json(), release);
                }
            });
        }
        pools
    }

    fn add_if_empty(&mut self, mut template: serde_json::Value, release: Release) {
        if template["count"] != 0 {
            return;
        }
        template["count"] = template["zones"]
            .as_array()
            .map_or(1, Vec::len)
            .max(1)
            .into();
        let name = template["metadata"]["name"].as_str().unwrap_or_default();
        let document = Value::from_json(&template, Default::default());
        for mut node in node_template::expand(&document, &mut 0, &mut Vec::new()) {
            set_defaults(&mut node, release);
            self.empty
                .extend(node.node().map(|it| (name.to_owned(), it.clone())));
        }
    }
}
