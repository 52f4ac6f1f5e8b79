//! Works out what someone means by opening files: to add to their work, to bring its cluster up
//! to date, or to start anew. A file's size makes no difference.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::dump_release;
use super::merge::{Object, Objects, name_of};
use super::pastes::read_into;
use crate::api::{self, Kind};
use crate::base::SourceFile;
use crate::load::dump::{self, Dump, DumpReader, names_in, reference_to};
use crate::load::forms::{self, Reading};
use crate::load::panes::{self, Pane};
use crate::load::{apply, unknowns};
use crate::ui::protocol::{Advice, Examined, Fingerprint, Offer, Opening, Relation};

/// Marks are sorted, so two dumps of one cluster keep mostly the same ones.
const MAX_MARKS: usize = 200;

impl Fingerprint {
    fn of(dump: &Dump) -> Self {
        let is_marked = |object: &&api::Object| match object.kind() {
            Kind::Namespace => {
                object.metadata().name == "kube-system" && !object.metadata().uid.is_empty()
            }
            kind => kind == Kind::Node,
        };
        // The name of the kind puts kube-system first: it outlives every node.
        let mark = |object: &api::Object| {
            let (kind, metadata) = (object.kind().name(), object.metadata());
            format!("{kind}/{}/{}", metadata.uid, metadata.name)
        };
        let mut marks: Vec<_> = dump.objects().filter(is_marked).map(mark).collect();
        marks.sort_unstable();
        marks.truncate(MAX_MARKS);
        let mut objects = dump.objects();
        Self {
            marks,
            has_pods: objects.any(|it| it.kind() == Kind::Pod || it.workload().is_some()),
        }
    }

    /// Of the objects in the editors together with those in `dumps`.
    fn of_all<'a>(editors: &[SourceFile], dumps: impl Iterator<Item = &'a Self>) -> Self {
        let written = cluster_in(editors);
        let mut all = Self::of(&written);
        let templates = [SourceFile::new("", written.other_documents)];
        let templates = panes::split(&templates);
        for template in Objects::read(&templates).iter() {
            if template.is("NodeTemplate") {
                all.marks.push(format!("Node//{}", template.id()));
            }
        }
        for dump in dumps {
            all.marks.extend_from_slice(&dump.marks);
            all.has_pods |= dump.has_pods;
        }
        all
    }

    fn has_nodes(&self) -> bool {
        self.marks.iter().any(|mark| mark.starts_with("Node/"))
    }

    /// One shared uid proves it. Where there are none, half of the node names have to match.
    fn is_same_cluster(&self, other: &Self) -> bool {
        let shared = self.marks.iter().filter(|mark| other.marks.contains(mark));
        let fewest = self.marks.len().min(other.marks.len());
        shared.clone().any(|mark| !mark.contains("//")) || shared.count() * 2 >= fewest.max(1)
    }
}

fn cluster_in(editors: &[SourceFile]) -> Dump {
    let text: Rc<[u8]> = editors[Pane::Cluster as usize].text.as_bytes().into();
    let size = text.len() as u32;
    let bytes: dump::Bytes = Rc::new(move |range, buffer| {
        buffer.extend(&text[range.start as usize..range.end as usize]);
        true
    });
    DumpReader::new(String::new(), 0, size, bytes).finish()
}

pub fn examine(opening: Opening, dumps: &[Rc<Dump>]) -> Examined {
    let reading = forms::read(&opening.texts);
    let summary = reading
        .as_ref()
        .map(|it| it.summary.clone())
        .unwrap_or_default();
    let addition = reading
        .as_ref()
        .filter(|_| dumps.is_empty())
        .and_then(|_| more_of_a_paste(&opening));
    let mut texts = reading.map_or_else(|| opening.texts.clone(), Reading::into_files);
    let mut other_documents = String::new();
    // A download of earlier work names its dump, and already has that dump's config.
    let named = names_in(&texts);
    for dump in dumps.iter().filter(|dump| !named.contains(&dump.name)) {
        texts.push(SourceFile::new("", reference_to(&dump.name)));
        other_documents += &panes::continuation(&other_documents, &dump.other_documents);
    }
    texts.push(SourceFile::new("", &other_documents));
    let mut alone = panes::split(&texts).to_vec();
    let fingerprints: Vec<_> = dumps.iter().map(|dump| Fingerprint::of(dump)).collect();
    let advice = match opening.work.is_empty() {
        true => Advice::StartAnew,
        false if let Some(offer) = addition => Advice::Ask(offer),
        false => {
            let sides = Sides {
                work: Objects::read(&opening.work),
                as_opened: Objects::read(&opening.as_opened),
                files: Objects::read(&alone),
                manifests: &alone[Pane::Cluster as usize],
                dumps,
            };
            let of_files = Fingerprint::of_all(&alone, fingerprints.iter());
            sides.advise(&opening, &of_files)
        }
    };
    let written = cluster_in(&alone);
    let dumped = dumps.iter().flat_map(|dump| dump.objects());
    dump_release::write(&mut alone, dumped.chain(written.objects()));
    Examined {
        alone,
        other_documents,
        fingerprints,
        advice,
        summary,
    }
}

/// Two forms may tell of one object, and neither should take the other's place.
fn more_of_a_paste(opening: &Opening) -> Option<Offer> {
    opening
        .work
        .iter()
        .find(|it| it.text.contains(unknowns::ANNOTATION))?;
    Some(Offer {
        relation: Relation::Addition,
        merged: read_into(opening.work.clone(), opening.texts.clone())?.files,
        applied: None,
        kept: Vec::new(),
        replaced: Vec::new(),
        brings_the_cluster: false,
    })
}

struct Sides<'a> {
    work: Objects<'a>,
    as_opened: Objects<'a>,
    files: Objects<'a>,
    /// The part of the files that belongs in the Cluster editor.
    manifests: &'a SourceFile,
    dumps: &'a [Rc<Dump>],
}

impl Sides<'_> {
    fn advise(&self, opening: &Opening, of_files: &Fingerprint) -> Advice {
        let of_work = Fingerprint::of_all(&opening.work, opening.work_dumps.iter().flatten());
        // A link, or work from the first release, knows only the name of its dump.
        let is_unknown = opening.work_dumps.contains(&None);
        let is_same = of_work.is_same_cluster(of_files);
        let has_cluster = of_work.has_nodes() || is_unknown;
        let is_cluster = of_files.has_nodes() && (of_files.has_pods || !of_work.has_pods);
        let is_plausible = !of_files.has_nodes() || is_unknown && self.has_the_copied_objects();
        if opening.are_missing_dumps && (is_same || is_plausible) {
            Advice::Reattach {
                is_verified: is_same,
            }
        } else if !is_cluster || !has_cluster {
            let applied = (has_cluster && !of_files.has_nodes()).then(|| self.applied());
            self.add(is_cluster, applied.flatten())
        } else if is_same {
            self.keep_edits(Relation::FreshCopy)
        } else if is_unknown {
            self.keep_edits(Relation::Unverified)
        } else {
            match self.keep_edits(Relation::FreshCopy) {
                Advice::StartAnew => Advice::StartAnew,
                _ => Advice::OtherCluster,
            }
        }
    }

    fn dumped(&self) -> impl Iterator<Item = &api::Object> {
        self.dumps.iter().flat_map(|dump| dump.objects())
    }

    /// False if the work has edited copies of a dump's objects, and the files have none of them.
    fn has_the_copied_objects(&self) -> bool {
        let uids: FxHashSet<_> = self.work.iter().filter_map(Object::uid).collect();
        uids.is_empty() || self.dumped().any(|it| uids.contains(&*it.metadata().uid))
    }

    /// The editors with the files' manifests in an Apply document. `None` if they have none, or if
    /// all of their objects come from a cluster and are new to the work.
    fn applied(&self) -> Option<Vec<SourceFile>> {
        let is_manifest = |object: &Object| object.pane == Pane::Cluster && !object.json.is_null();
        let is_change = |it: &Object| it.uid().is_none() || it.json["spec"]["template"].is_object();
        if !self.dumps.is_empty() || !self.files.iter().any(|it| is_manifest(it) && is_change(it)) {
            return None;
        }
        let mut editors = self
            .work
            .under(&self.files, |it| it.pane != Pane::Cluster, |_| false);
        let applied = apply::as_document(self.manifests).text;
        let scenario = &mut editors[Pane::Scenario as usize].text;
        *scenario += &panes::continuation(scenario, &applied);
        Some(editors)
    }

    fn add(&self, brings_the_cluster: bool, applied: Option<Vec<SourceFile>>) -> Advice {
        let dumped = self.dumped().map(|object| {
            let (namespace, name) = object.metadata().key();
            name_of(object.kind().name(), &namespace, &name)
        });
        let (dumped, written): (FxHashSet<_>, _) = (dumped.collect(), self.files.by_id());
        let is_replaced = |object: &&Object| match written.get(&object.id()) {
            Some(other) => !other.is_same_as(object),
            None => dumped.contains(&object.id()),
        };
        let stays = |id: String| !written.contains_key(&id) && !dumped.contains(&id);
        if !self.work.iter().map(Object::id).any(stays) {
            return Advice::StartAnew;
        }
        Advice::Ask(Offer {
            relation: Relation::Addition,
            merged: (self.work).under(&self.files, |_| true, |id| dumped.contains(id)),
            applied,
            kept: Vec::new(),
            replaced: names(self.work.iter().filter(is_replaced)),
            brings_the_cluster,
        })
    }

    /// Lays what the user changed, added or deleted since opening the work over the files.
    fn keep_edits(&self, relation: Relation) -> Advice {
        let (original, work, files) = (
            self.as_opened.by_id(),
            self.work.by_id(),
            self.files.by_id(),
        );
        let has_dump = self.work.iter().any(|object| object.is("Dump"));
        let is_the_users = |object: &Object| has_dump || object.pane != Pane::Cluster;
        let is_edit = |object: &Object| match original.get(&object.id()) {
            _ if object.is("Dump") => false,
            Some(original) => !original.is_same_as(object),
            // An object with a uid was pasted or added from the cluster, and is out of date now.
            None => is_the_users(object) || object.uid().is_none(),
        };
        // The config that came with the earlier copy stays, unless this one brings its own.
        let is_kept = |object: &Object| {
            is_edit(object)
                || is_the_users(object) && !object.is("Dump") && !files.contains_key(&object.id())
        };
        let is_deleted =
            |id: &str| original.get(id).is_some_and(|it| !it.is("Dump")) && !work.contains_key(id);
        let mut kept = names(self.work.iter().filter(|object| is_kept(object)));
        let deleted = names(self.files.iter().filter(|it| is_deleted(&it.id())));
        if deleted.is_empty() && !self.work.iter().any(is_edit) {
            return Advice::StartAnew;
        }
        kept.extend(deleted.iter().map(|name| format!("the deletion of {name}")));
        let is_outdated = |object: &&Object| !object.is("Dump") && !is_kept(object);
        let is_pasted = |object: &&Object| !original.contains_key(&object.id());
        Advice::Ask(Offer {
            relation,
            merged: self.files.under(&self.work, is_kept, is_deleted),
            applied: None,
            kept,
            replaced: names(self.work.iter().filter(is_outdated).filter(is_pasted)),
            brings_the_cluster: true,
        })
    }
}

fn names<'o, 'a: 'o>(objects: impl Iterator<Item = &'o Object<'a>>) -> Vec<String> {
    let name = |object: &Object| object.name.clone().unwrap_or("a document".to_owned());
    objects.map(name).collect()
}
