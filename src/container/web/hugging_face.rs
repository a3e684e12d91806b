//! How the paths of Hugging Face's URLs name a repository.

/// First parts of the site's paths that are not an owner's name.
const SITE_SECTIONS: [&str; 8] = ["", "api", "blog", "buckets", "collections", "docs", "models", "papers"];

pub struct Repository<'a> {
    /// `models`, `datasets` or `spaces`.
    kind: &'a str,
    /// The oldest repositories have no owner in their name.
    name: &'a [&'a str],
}

impl<'a> Repository<'a> {
    pub fn named(parts: &'a [&'a str]) -> Option<Self> {
        let (kind, name) = match parts {
            [kind @ ("datasets" | "spaces"), name @ ..] => (*kind, name),
            [first, ..] if SITE_SECTIONS.contains(first) => return None,
            _ => ("models", parts),
        };
        matches!(name.len(), 1 | 2).then_some(Self { kind, name })
    }

    /// Parts a path into the repository, one of the `views`, and the revision with what follows it.
    pub fn split(parts: &'a [&'a str], views: &[&str]) -> Option<(Self, &'a str, &'a [&'a str])> {
        let at_view = |at: usize| {
            let (name, [view, rest @ ..]) = parts.split_at_checked(at)? else { return None };
            Some((Self::named(name).filter(|_| views.contains(view) && !rest.is_empty())?, *view, rest))
        };
        [3, 2, 1].into_iter().find_map(at_view)
    }

    /// As the site has it, where models go without their kind.
    pub fn path(&self) -> String {
        if self.kind == "models" { self.name.join("/") } else { self.api_path() }
    }

    pub fn api_path(&self) -> String {
        format!("{}/{}", self.kind, self.name.join("/"))
    }
}
