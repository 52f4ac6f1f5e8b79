//! A cluster that is opened with no Scenario gets one that names its nodes' release.

use crate::api::Object;
use crate::base::SourceFile;
use crate::features::Release;
use crate::lint::kubelets::newest_kubelet;
use crate::load::fields;
use crate::load::panes::Pane;

pub fn write<'a>(editors: &mut [SourceFile], objects: impl Iterator<Item = &'a Object>) {
    let minor = newest_kubelet(objects).and_then(|version| Release::minor_of(&version));
    if let Some(minor) = minor.filter(|_| fields::find(editors, "Scenario").is_none()) {
        let document =
            format!("apiVersion: schedlab/v1\nkind: Scenario\nkubernetes: \"1.{minor}\"\n");
        let text = &mut editors[Pane::Scenario as usize].text;
        *text += &crate::load::panes::continuation(text, &document);
    }
}
