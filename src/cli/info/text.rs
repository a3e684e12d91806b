//! A tree, and one node's details, as lines for people.

use crate::analysis::Statistics;
use crate::engine::jobs::{Description, LineContent, TreeLine};
use crate::human;
use crate::model::{Attribute, Value};

/// A longer name pushes its own summary aside, and not every other.
const WIDEST_COLUMN: usize = 48;
const SUMMARY_CHARACTERS: usize = 72;

pub fn tree(lines: &[TreeLine]) -> Vec<String> {
    // For each level above the line, whether more lines follow at that level.
    let mut continues = Vec::new();
    let mut rows = Vec::new();
    for line in lines {
        continues.truncate(line.depth.saturating_sub(1));
        let mut name: String = continues.iter().map(|continues| if *continues { "│  " } else { "   " }).collect();
        if line.depth > 0 {
            name += if line.is_last { "└─ " } else { "├─ " };
            continues.push(!line.is_last);
        }
        rows.push((name + &line.key, summary(&line.content)));
    }
    aligned(&rows)
}

fn summary(content: &LineContent) -> String {
    match content {
        LineContent::Node(outline) => {
            let summary = Value::Text(outline.summary()).abbreviated(SUMMARY_CHARACTERS);
            let parts = [outline.label.clone(), Some(summary.to_string()), outline.caveat.as_deref().map(String::from)];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        }
        LineContent::SameAs(path) => format!("the same as {}", path.name()),
        LineContent::Failed(error) => format!("error: {error}"),
        LineContent::More(Some(count)) => format!("{} more", human::count(*count)),
        LineContent::More(None) => "more".to_owned(),
    }
}

pub fn caveats(caveats: &[String]) -> impl Iterator<Item = String> {
    caveats.iter().flat_map(|caveat| [String::new(), format!("Note: {caveat}.")])
}

pub fn details(node: &Description, statistics: Option<&Statistics>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut section = |heading: &str, rows: Vec<(String, String)>| {
        lines.extend([String::new(), heading.to_owned()]);
        lines.extend(aligned(&rows).iter().map(|row| format!("  {row}")));
    };
    if let Some(statistics) = statistics {
        section(
            "Statistics",
            statistics.named().iter().map(|(name, value)| ((*name).into(), value.to_string())).collect(),
        );
    } else if let Some(array) = node.array.as_ref().filter(|array| array.dtype.is_real()) {
        let cost = human::bytes(array.cost(&array.whole()));
        section(&format!("Statistics would read {cost}; ask for them with --all"), Vec::new());
    }
    for (kind, attributes) in Attribute::by_section(&node.attributes) {
        section(kind.heading(), attributes.into_iter().flat_map(attribute_rows).collect());
    }
    // The tree has only its beginning.
    let full = node.value.as_ref().map(Value::to_string).filter(|text| text.len() > SUMMARY_CHARACTERS - 2);
    if let Some(text) = full {
        lines.push(String::new());
        lines.extend(text.lines().map(str::to_owned));
    }
    lines
}

/// One for each line, of which only the first has the name.
fn attribute_rows(Attribute { name, value, .. }: &Attribute) -> Vec<(String, String)> {
    let names = std::iter::once(name.clone()).chain(std::iter::repeat(String::new()));
    names.zip(value.to_string().split('\n').map(String::from)).collect()
}

fn aligned(rows: &[(String, String)]) -> Vec<String> {
    let widths = rows.iter().map(|(name, _)| name.chars().count());
    let width = widths.filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0);
    rows.iter().map(|(name, text)| format!("{name:width$}  {text}")).collect()
}
