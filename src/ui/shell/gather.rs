//! How to bring one's own cluster: the empty state, and the My cluster dialog.

use leptos::prelude::*;

use crate::load::gathered_kinds;
use crate::ui::state::Workspace;
use crate::ui::widgets::{command, remark};

pub fn picker(label: &'static str, of_a_folder: bool) -> AnyView {
    let workspace = Workspace::get();
    let picked = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(files) = input.files().filter(|it| it.length() > 0) {
            workspace.open_files(&files);
        }
        // Otherwise picking the same file again is no change.
        input.set_value("");
    };
    let input = view! { <input type="file" multiple class="unseen" on:change=picked /> };
    let input = input.attr("webkitdirectory", of_a_folder);
    view! { <label class="button">{label} {input}</label> }.into_any()
}

pub fn ways_in() -> AnyView {
    // kubectl lists nothing if the server lacks one of the kinds.
    let [devices, kinds] = [true, false].map(|is_for_devices| {
        let kinds = gathered_kinds().into_iter();
        let kinds = kinds.filter(|it| (it.0.group() == "resource.k8s.io") == is_for_devices);
        Vec::from_iter(kinds.map(|it| it.1)).join(",")
    });
    view! {
        <div class="gather">
            <h3>"Paste your " <code>"kubectl describe"</code> " output"</h3>
            <p>"Anywhere on this page, in one piece or in two."</p>
            {command("kubectl describe nodes; kubectl describe pod NAME -n NAMESPACE".to_owned())}
            {remark("A FailedScheduling message alone will do for a start. So will kubectl get \
                tables, a piece of a pod, a scheduler's config, or its log at -v=10.")}
            <h3>"Or open the whole cluster"</h3>
            <p>
                "This gathers all that scheduling reads, and no Secrets or ConfigMaps. Open or \
                    drop the file that it writes."
            </p>
            {command(format!("kubectl get -A -o json {kinds} > cluster.json"))}
            <p>"If pods claim devices, open this with it."</p>
            {command(format!("kubectl get -A -o json {devices} > devices.json"))}
            {remark("Before Kubernetes 1.34, leave out the last four kinds, those of devices.")}
            {remark("Manifests, a Helm render and kubectl cluster-info dump open too: as files, \
                in a folder, or as .gz, .tgz or .zip.")}
            {remark("Nothing leaves this tab. A link holds only what the result depends on.")}
        </div>
    }
    .into_any()
}
