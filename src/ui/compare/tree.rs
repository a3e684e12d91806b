//! The merged tree, with what was added, removed or changed marked.

use yew::prelude::*;

use super::ComparisonStatus;
use crate::analysis::diff::{Merged, MergedNode, Verdict};
use crate::human;
use crate::model::FieldPath;
use crate::ui::controls::switch;
use crate::ui::hooks::{Direction, use_event, use_revealing, use_scroll};
use crate::ui::keys;
use crate::ui::names::SharedParts;

const ROW_HEIGHT: f64 = 26.0;

#[derive(PartialEq, Properties)]
pub struct MergedTreeProps {
    pub status: ComparisonStatus,
}

/// What the user has opened or closed against its default.
type Toggled = Vec<FieldPath>;

/// A branch is open if it holds a difference or the selection, unless it is a list that holds many.
fn is_open(branch: &MergedNode, selection: &FieldPath, toggled: &Toggled) -> bool {
    let path = &branch.entry.path;
    let leads_to_selection = selection.starts_with(path) && selection != path;
    leads_to_selection
        || (path.is_root() || (branch.differences > 0 && !branch.is_long_list())) != toggled.contains(path)
}

fn shown(merged: &Merged, selection: &FieldPath, toggled: &Toggled, changes_only: bool) -> Vec<usize> {
    let mut shown = Vec::new();
    let mut number = 0;
    while let Some(branch) = merged.branches.get(number) {
        let is_shown = !changes_only || number == 0 || branch.differences > 0;
        shown.extend(is_shown.then_some(number));
        number = if is_shown && is_open(branch, selection, toggled) { number + 1 } else { branch.end };
    }
    shown
}

#[component]
pub fn MergedTree(MergedTreeProps { status }: &MergedTreeProps) -> Html {
    let scroller = use_node_ref();
    let toggled = use_state(Toggled::new);
    let merged = status.merged.0.borrow();
    let selection = status.selection();
    let changes_only = status.store.get(&keys::CHANGES_ONLY) == Some(true);
    let numbers =
        use_memo((status.clone(), (*toggled).clone()), |_| shown(&merged, &selection, &toggled, changes_only));
    let scroll = use_scroll(&scroller, Direction::Down, status.count(numbers.len()), ROW_HEIGHT, 0.0);
    let place_of = |number: usize| numbers.binary_search(&number).ok();
    let selected = merged.number_of(&selection).and_then(place_of);
    use_revealing(&scroll, (selection.clone(), changes_only), selected.map(|place| place as u64));
    let toggle = {
        let toggled = toggled.clone();
        Callback::from(move |path: FieldPath| {
            let others = toggled.iter().filter(|own| **own != path).cloned();
            toggled.set(others.chain((!toggled.contains(&path)).then(|| path.clone())).collect());
        })
    };
    use_event(&scroller, "keydown", {
        let status = status.clone();
        let numbers = numbers.clone();
        let toggle = toggle.clone();
        let page = scroll.page() as usize;
        let selection = selection.clone();
        let toggled = toggled.clone();
        move |event: KeyboardEvent| {
            let merged = status.merged.0.borrow();
            let place = selected.unwrap_or(0);
            let Some(branch) = numbers.get(place).map(|number| &merged.branches[*number]) else { return };
            let is_open = (branch.end > numbers[place] + 1).then(|| is_open(branch, &selection, &toggled));
            let at = |place: usize| Some(numbers[place.min(numbers.len() - 1)]);
            let target = match (event.key().as_str(), is_open) {
                ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) | ("Enter" | " ", _) => None,
                ("ArrowLeft", _) => branch.parent,
                ("ArrowDown" | "ArrowRight", _) => at(place + 1),
                ("ArrowUp", _) => at(place.saturating_sub(1)),
                ("PageDown", _) => at(place + page),
                ("PageUp", _) => at(place.saturating_sub(page)),
                ("Home", _) => at(0),
                ("End", _) => at(usize::MAX),
                _ => return,
            };
            event.prevent_default();
            match target {
                Some(number) => status.selector(&merged.branches[number].entry.path, Vec::new()).emit(()),
                None => toggle.emit(branch.entry.path.clone()),
            }
        }
    });

    let name_at = |place: u64| merged.branches[numbers[place as usize]].entry.path.last().unwrap_or("A and B");
    let shared = SharedParts::of(&mut scroll.visible().map(|place| name_at(place).to_owned()));
    let row = |place: u64| {
        let number = numbers[place as usize];
        let branch = &merged.branches[number];
        let path = &branch.entry.path;
        let own = branch.entry.path.clone();
        let expanded = (branch.end > number + 1).then(|| is_open(branch, &selection, &toggled).to_string());
        let ontoggle = toggle.reform(move |_: MouseEvent| own.clone());
        let change = branch.entry.change().or((branch.differences > 0).then_some("within"));
        html! {
            <div
                key={place} id={format!("merged-row-{place}")} class={classes!("row", path.is_root().then_some("root"))} role="treeitem"
                aria-level={(path.keys().len() + 1).to_string()} aria-selected={(selected == Some(place as usize)).to_string()}
                aria-expanded={expanded} data-change={change} style={format!("--depth: {}", path.keys().len())}
                onclick={status.selector(path, Vec::new())}
            >
                <span class="twisty" onclick={ontoggle} />
                <span class="sign" role={branch.entry.change().map(|_| "img")} aria-label={branch.entry.change()}>{ branch.entry.mark() }</span>
                <span class="name" title={path.to_string()}>{ shared.fitted(name_at(place)) }</span>
                <span class="summary">{ summary(branch) }</span>
            </div>
        }
    };
    let active =
        selected.filter(|place| scroll.visible().contains(&(*place as u64))).map(|place| format!("merged-row-{place}"));
    html! {
        <nav class="sidebar" aria-label="Merged fields">
            <div class="toolbar">{ switch(&status.store, "Hide what is the same", keys::CHANGES_ONLY) }</div>
            <div ref={scroller} class="scroller tree" role="tree" aria-label="Merged fields" tabindex="0" aria-activedescendant={active}>
                { scroll.frame(None, scroll.visible().map(row).collect()) }
            </div>
        </nav>
    }
}

fn summary(branch: &MergedNode) -> String {
    match &branch.entry.verdict {
        Verdict::Pending => "not compared yet".to_owned(),
        Verdict::Same if branch.differences > 0 => human::counted(branch.differences, "difference"),
        _ => branch.entry.summary(),
    }
}
