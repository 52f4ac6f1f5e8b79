//! Runs a scenario, and says where each pod went and what would schedule those left Pending.
//!
//! `cargo run --example run_scenario scenarios/01-first-tour.yaml`

use std::error::Error;

use schedlab::base::SourceFile;
use schedlab::session::Session;

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for path in std::env::args().skip(1) {
        files.push(SourceFile::new(&path, std::fs::read_to_string(&path)?));
    }
    let session = Session::open(files);
    for diagnostic in &session.analysis().diagnostics {
        eprintln!("{:?}: {}", diagnostic.severity, diagnostic.message);
    }
    let report = session.analysis().report.as_ref();
    let report = report.ok_or("the scenario is refused")?;
    for (pod, verdict) in report.pod_verdicts.iter().enumerate() {
        println!("{verdict}");
        for tried in session.fixes(pod).unwrap_or_default().working {
            println!("  {}: {}", tried.fix.label, tried.outcome);
        }
    }
    Ok(())
}
