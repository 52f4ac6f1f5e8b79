//! The views, each named for the question that it answers.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Triage,
    Nodes,
    Calls,
    Describe,
    Profile,
    Timeline,
    Cluster,
    Compare,
    Maintenance,
    Capacity,
    Devices,
}

impl Tab {
    pub const ALL: [Tab; 11] = [
        Tab::Triage,
        Tab::Nodes,
        Tab::Calls,
        Tab::Profile,
        Tab::Cluster,
        Tab::Devices,
        Tab::Compare,
        Tab::Maintenance,
        Tab::Capacity,
        Tab::Timeline,
        Tab::Describe,
    ];

    fn names(self) -> [&'static str; 3] {
        match self {
            Tab::Triage => ["triage", "What is Pending?", "answers.html#triage"],
            Tab::Nodes => ["nodes", "Why this node?", "pictures.html#node-scores"],
            Tab::Calls => ["calls", "What was called?", "pictures.html#call-order"],
            Tab::Profile => [
                "profile",
                "What does the config enable?",
                "pictures.html#multipoint-expansion",
            ],
            Tab::Cluster => [
                "cluster",
                "How full is it?",
                "pictures.html#the-cluster-at-a-glance",
            ],
            Tab::Devices => [
                "devices",
                "Who has the devices?",
                "devices.html#why-there-is-no-allocation",
            ],
            Tab::Compare => ["compare", "What if…?", "compare.html"],
            Tab::Maintenance => [
                "maintenance",
                "Is it safe to drain?",
                "answers.html#maintenance",
            ],
            Tab::Capacity => ["capacity", "How many nodes?", "answers.html#capacity"],
            Tab::Timeline => ["timeline", "What happened when?", "page.html#views"],
            Tab::Describe => ["describe", "What would kubectl say?", "page.html#views"],
        }
    }

    /// The name that links hold, which never changes.
    pub fn key(self) -> &'static str {
        self.names()[0]
    }

    pub fn question(self) -> &'static str {
        self.names()[1]
    }

    pub fn page_of_the_manual(self) -> String {
        format!("manual/{}", self.names()[2])
    }

    pub fn is_about_one_pod(self) -> bool {
        matches!(self, Tab::Nodes | Tab::Calls | Tab::Describe)
    }
}
