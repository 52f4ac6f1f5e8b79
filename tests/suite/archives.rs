//! Archives, and dumps that lack whole kinds.
#![cfg(not(target_arch = "wasm32"))]

use std::io::{Cursor, Write};

use schedlab::analysis::{AnswerBody, Question};
use schedlab::base::limits::MAX_UNPACKED_BYTES;
use schedlab::load::archive::{is_wanted, unpack};
use schedlab::load::text_of_file;

use crate::support::*;

fn opened(name: &str, bytes: &[u8]) -> Run {
    let members = unpack(name, bytes).unwrap().into_iter();
    let files =
        members.map(|it| schedlab::base::SourceFile::new(it.name, text_of_file(it.bytes).unwrap()));
    let session = schedlab::session::Session::open(files.collect());
    Run {
        text: String::new(),
        session,
    }
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_cluster_info_dump_names_what_it_lacks_and_does_not_blame_it() {
    for name in ["cluster-info.tgz", "cluster-info.txt.gz"] {
        let run = opened(name, &recorded_form(name));
        let pod = run.pod("shop/web-7c9d8f6b54-x2kqp");
        assert_eq!(pod.attempts[0].message, pod.recorded_message);
        let answer = run.ask(Question::Triage);
        let said = answer.warnings.concat();
        assert!(
            said.contains("PodDisruptionBudget")
                && said.contains("no persistentvolumeclaims, so those of Pod shop/web")
        );
        let AnswerBody::Triage(triage) = answer.body else {
            panic!()
        };
        assert!(
            triage
                .groups
                .iter()
                .all(|it| it.plugin == "NodeResourcesFit")
        );
    }
}

#[test]
fn objects_are_read_from_a_text_file_but_not_from_a_log() {
    let yaml = "$ kubectl get pods -o yaml\napiVersion: v1\nitems: []\n";
    let json = "{\n    \"apiVersion\": \"v1\",\n";
    for head in [yaml, json, "\u{feff}apiVersion: v1\n"].map(str::as_bytes) {
        assert!(is_wanted("a/pods.txt", head));
        assert!(!is_wanted("a/audit.log", head) && !is_wanted("a/logs.txt", head));
    }
    assert!(!is_wanted("a/notes.txt", b"Ask about the apiVersion.\n"));
}

#[test]
fn a_claim_that_the_real_scheduler_missed_too_is_blamed() {
    let pod = |said: &str| {
        format!(
            "{{kind: Pod, metadata: {{name: web, uid: u, creationTimestamp: '2026-01-01T00:00:00Z'}}, \
             spec: {{containers: [{{name: a, image: a}}], volumes: [{{name: v, persistentVolumeClaim: \
             {{claimName: data}}}}]}}, status: {{conditions: [{{type: PodScheduled, status: 'False', \
             message: '{said}'}}]}}}}"
        )
    };
    for said in [
        "persistentvolumeclaim \"data\" not found",
        "pod has unbound immediate",
    ] {
        assert!(
            open(&[&nodes("a"), &pod(said)])
                .message("web")
                .contains(said)
        );
    }
    assert_eq!(
        open(&[&nodes("a"), &pod("1 Insufficient cpu")]).node("web"),
        "a"
    );
}

#[test]
fn the_kinds_that_could_not_be_listed_are_named() {
    open(&[&nodes("a"), "{kind: PartialDump, missing: [CSINode]}"])
        .diagnostic("is allowed: CSINode");
}

#[test]
fn a_zip_gives_its_documents_and_not_what_a_file_manager_adds() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("c/nodes.yaml", &*nodes("a")),
        ("c/pod.YML", &pod("web", "1", "")),
        ("c/README.md", "[not: yaml"),
        ("c/notes.txt", "[not: yaml"),
        ("__MACOSX/c/._nodes.yaml", "\0"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let bytes = zip.finish().unwrap().into_inner();
    assert_eq!(opened("c.zip", &bytes).node("web"), "a");
    assert!(unpack("c.zip", &bytes[..bytes.len() / 2]).is_err());
}

#[test]
fn an_archive_that_unpacks_beyond_the_limit_is_refused() {
    let bomb = gzipped(&[0; 1 << 20]).repeat((MAX_UNPACKED_BYTES >> 20) + 1);
    assert!(
        unpack("a.gz", &bomb)
            .err()
            .unwrap()
            .contains("at most 1024 MiB")
    );
}

#[test]
fn an_archive_of_too_many_files_is_refused() {
    let mut header = tar::Header::new_ustar();
    header.set_path("a.yaml").unwrap();
    header.set_size(0);
    header.set_cksum();
    let of = |files| unpack("a.tar", &header.as_bytes().repeat(files));
    assert_eq!(of(2).unwrap().len(), 2);
    assert!(of(200_001).err().unwrap().contains("in 200000 files"));
}

#[test]
fn a_byte_that_is_not_utf8_matters_only_outside_a_log() {
    assert!(text_of_file(b"I0301 10:00:00.0 1 a.go:1] \"caf\xe9\"\n".to_vec()).is_ok());
    let refusal = text_of_file(b"I0301 \xe9\nname: caf\xe9\n".to_vec()).unwrap_err();
    assert!(refusal.starts_with("line 2 is not UTF-8"));
}
