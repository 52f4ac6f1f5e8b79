//! The sections of what `kubectl describe` prints. They are found by their headings, since the
//! indentation seldom survives a ticket or a chat.

use super::as_copied::indentation;
use super::event_lines::EventLine;

/// An annotation's or an argument's own lines are at least this far in.
pub(super) const DEPTH_OF_FREE_TEXT: usize = 6;

const OF_NODES: &str = "Roles,Role,Taints,Unschedulable,Lease,Addresses,Capacity,Allocatable,\
    System Info,PodCIDR,PodCIDRs,ProviderID,ExternalID,Non-terminated Pods,Allocated resources";
const OF_PODS: &str = "Priority,Priority Class Name,PriorityClassName,Runtime Class Name,\
    Service Account,Node,Start Time,NominatedNodeName,Init Containers,Containers,QoS Class,\
    Node-Selectors,Tolerations,Topology Spread Constraints";
const OF_OTHERS: &str = "Selector,Replicas,Pod Template,StorageClass,Access Modes";
const OF_ANY: &str = "Name,Namespace,Labels,Annotations,CreationTimestamp,Status,Phase,Reason,\
    Message,Termination Grace Period,SeccompProfile,IP,IPs,Controlled By,Resources,\
    Ephemeral Containers,Readiness Gates,Conditions,Volumes,Events";
/// Containers and volumes have fields of their own, such as `Name` and `Reason`.
const WITH_FIELDS: &str = "Init Containers,Containers,Ephemeral Containers,Volumes";
const AFTER_CONTAINERS: &str = "Containers,Ephemeral Containers,Readiness Gates,Conditions,\
    Volumes,QoS Class,Node-Selectors,Tolerations,Topology Spread Constraints,Events";
/// With one of these a description can start, when its top is cut off.
const TELLING: &str = "Roles,Taints,Capacity,Allocatable,Non-terminated Pods,Allocated resources,\
    Init Containers,Containers,QoS Class,Node-Selectors,Tolerations";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Node,
    Pod,
    Other,
}

#[derive(Default)]
pub(super) struct Description<'a> {
    sections: Vec<Section<'a>>,
    /// The command line above it.
    prompt: &'a str,
}

#[derive(Default)]
pub(super) struct Section<'a> {
    heading: &'a str,
    depth: usize,
    /// Trimmed, with what follows the heading first. None is blank or `<none>`.
    pub lines: Vec<&'a str>,
    /// A heading follows it, and no dots stand for lines that were left out.
    pub is_whole: bool,
    has_dots: bool,
}

fn is_among(headings: &str, heading: &str) -> bool {
    headings.split(',').any(|it| it == heading)
}

/// The key, and the value after it.
pub(super) fn field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim().split_once(':')?;
    Some((key, value.trim()))
}

fn known_heading(line: &str) -> Option<(&'static str, &str)> {
    line.trim_start()
        .starts_with(|c: char| c.is_ascii_uppercase())
        .then_some(())?;
    let (key, value) = field(line)?;
    let known = [OF_NODES, OF_PODS, OF_OTHERS, OF_ANY]
        .into_iter()
        .flat_map(|it| it.split(','));
    let mut same = known.filter(|it| it.split(' ').eq(key.split_whitespace()));
    Some((same.next()?, value))
}

pub(super) fn starts_with_a_name(lines: &[&str]) -> bool {
    let mut headings = lines
        .iter()
        .filter(|it| !it.trim().is_empty())
        .map(|it| known_heading(it));
    lines[0].trim_start().starts_with("Name:")
        && headings
            .nth(1)
            .flatten()
            .is_some_and(|it| is_among("Namespace,Roles,Role,Labels", it.0))
}

pub(super) fn starts(lines: &[&str]) -> bool {
    let is_telling = |line: &&str| known_heading(line).is_some_and(|it| is_among(TELLING, it.0));
    starts_with_a_name(lines)
        || known_heading(lines[0]).is_some() && lines.iter().take(12).any(is_telling)
}

/// One for each object. A heading that comes a second time starts the next.
pub(super) fn split<'a>(lines: &[&'a str], prompt: &'a str) -> Vec<Description<'a>> {
    let (mut all, mut current) = (Vec::new(), Description::default());
    for (at, whole) in lines.iter().enumerate() {
        let is_named = starts_with_a_name(&lines[at..]);
        let heading =
            known_heading(whole).filter(|it| is_named || current.is_ended_by(it.0, whole));
        if let Some((heading, _)) = heading {
            if is_named && !current.sections.is_empty() || current.section(heading).is_some() {
                all.push(std::mem::take(&mut current));
            } else if let Some(last) = current.sections.last_mut() {
                last.is_whole = !last.has_dots;
            }
            current.sections.push(Section {
                heading,
                depth: indentation(whole),
                ..Section::default()
            });
        }
        if let Some(section) = current.sections.last_mut() {
            section.push(heading.map_or(whole.trim(), |(_, value)| value));
        }
    }
    if all.is_empty() {
        current.prompt = prompt;
    }
    all.push(current);
    all
}

impl<'a> Section<'a> {
    fn push(&mut self, line: &'a str) {
        let is_dots = matches!(
            line.trim_matches(['[', ']', '(', ')', '<', '>', ' ']),
            "..." | "…" | "snip"
        );
        self.has_dots |= is_dots;
        if !is_dots && !line.is_empty() && line != "<none>" {
            self.lines.push(line);
        }
    }

    /// Whether the paste has anything after it, so that its last line is not cut short.
    pub fn is_followed(&self) -> bool {
        self.is_whole || self.has_dots
    }
}

impl<'a> Description<'a> {
    fn is_ended_by(&self, heading: &str, line: &str) -> bool {
        let Some(last) = self.sections.last() else {
            return true;
        };
        let is_deep = indentation(line) >= last.depth + DEPTH_OF_FREE_TEXT;
        match last.heading {
            "Pod Template" => heading == "Events",
            "Annotations" => !is_deep,
            it if is_among(WITH_FIELDS, it) => !is_deep && is_among(AFTER_CONTAINERS, heading),
            _ => true,
        }
    }

    pub fn is_indented(&self) -> bool {
        self.sections.iter().all(|it| it.depth > 0)
    }

    pub fn subject(&self) -> Subject {
        let has = |headings| {
            self.sections
                .iter()
                .any(|it| is_among(headings, it.heading))
        };
        match () {
            () if has(OF_OTHERS) => Subject::Other,
            () if has(OF_PODS) => Subject::Pod,
            () if has(OF_NODES) && !has("Namespace") => Subject::Node,
            () => Subject::Other,
        }
    }

    pub fn section(&self, heading: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|it| it.heading == heading)
    }

    pub fn lines(&self, heading: &str) -> &[&'a str] {
        self.section(heading).map_or(&[], |it| &it.lines)
    }

    pub fn is_whole(&self, heading: &str) -> bool {
        self.section(heading).is_some_and(|it| it.is_whole)
    }

    /// The first word after the heading, unless the paste ends there.
    pub fn word(&self, heading: &str) -> Option<&'a str> {
        let section = self.section(heading).filter(|it| it.is_followed())?;
        section.lines.first()?.split_whitespace().next()
    }

    /// Its own, or else the one that the command asked for.
    pub fn name(&self) -> Option<&'a str> {
        let asked_for = || {
            let mut words = self
                .prompt
                .split_whitespace()
                .skip_while(|it| *it != "describe");
            words.next()?;
            let mut previous = "";
            let plain = words.take_while(|it| *it != "|").filter(|&word| {
                !std::mem::replace(&mut previous, word).starts_with('-') && !word.starts_with('-')
            });
            plain.flat_map(|it| it.split('/')).nth(1)
        };
        self.word("Name").or_else(asked_for)
    }

    /// The `key=value` lines of a section.
    pub fn pairs(&self, heading: &str) -> serde_json::Map<String, serde_json::Value> {
        let whole = self.section(heading).is_some_and(Section::is_followed);
        let lines = self.lines(heading);
        let lines = &lines[..lines.len().saturating_sub(usize::from(!whole))];
        let words = lines.iter().flat_map(|it| it.split_whitespace());
        let pairs = words.filter_map(|it| it.split_once('='));
        pairs
            .map(|(key, value)| (key.to_owned(), value.into()))
            .collect()
    }

    /// They come last, with or without their heading.
    pub fn events(&self) -> Vec<EventLine> {
        let lines = self.sections.last().map_or(&[][..], |it| &it.lines);
        let found = (0..lines.len()).filter_map(|at| EventLine::at_start_of(&lines[at..]));
        found.map(|(event, _)| event).collect()
    }
}
