//! `--live`: gathers the cluster with the user's own kubectl, which only lists.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use clap::Args;
use schedlab::api::Kind;
use schedlab::base::SourceFile;
use schedlab::load::gathered_kinds;

use crate::print::plain;
use crate::streams::report;

#[derive(Args)]
pub struct Live {
    /// Read the cluster that kubectl points at. Nothing is written to it
    #[arg(long)]
    live: bool,
    /// The kubeconfig context to read; implies --live
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file to use; implies --live
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

fn is_kubectl_plugin() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program)
        .file_stem()
        .is_some_and(|it| it == "kubectl-schedlab")
}

impl Live {
    /// Nothing, unless it is asked for. As a plugin with no files, it is.
    pub fn gather(&self, has_files: bool) -> io::Result<Vec<SourceFile>> {
        let is_asked = self.live || self.context.is_some() || self.kubeconfig.is_some();
        if !is_asked && has_files {
            return Ok(Vec::new());
        } else if !is_asked && !is_kubectl_plugin() {
            return Err(io::Error::other(
                "name a FILE, or read a cluster with --live",
            ));
        }
        let (mut files, mut missing) = (Vec::new(), Vec::new());
        for (kind, plural) in gathered_kinds() {
            // With its group, so that no custom resource of the same name is taken for it.
            let resource = format!("{plural}.{}", kind.group());
            let resource = resource.trim_end_matches('.');
            let output = self.list(resource)?;
            let said = String::from_utf8_lossy(&output.stderr);
            if output.status.success() {
                let text = String::from_utf8_lossy(&output.stdout);
                files.push(SourceFile::new(format!("{plural}.json"), text));
            } else if said.contains("(Forbidden)") && !matches!(kind, Kind::Node | Kind::Pod) {
                report!("warning: this user may not list {plural}");
                missing.push(kind.name());
            } else if kind == Kind::Node || !said.contains("doesn't have a resource type") {
                let why = plain(said.trim().lines().last().unwrap_or("it failed"));
                return Err(io::Error::other(format!("kubectl get {resource}: {why}")));
            }
        }
        if !missing.is_empty() {
            let missing = missing.join(", ");
            let text =
                format!("apiVersion: schedlab/v1\nkind: PartialDump\nmissing: [{missing}]\n");
            files.push(SourceFile::new("partial.yaml", text));
        }
        Ok(files)
    }

    fn list(&self, resource: &str) -> io::Result<Output> {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(["get", resource, "--all-namespaces", "--output=json"]);
        kubectl.args(self.context.iter().map(|it| format!("--context={it}")));
        if let Some(path) = &self.kubeconfig {
            kubectl.arg("--kubeconfig").arg(path);
        }
        // A credential plugin may ask for a password.
        (kubectl.stdin(Stdio::inherit()).output())
            .map_err(|why| io::Error::other(format!("--live needs kubectl on the PATH: {why}")))
    }
}
