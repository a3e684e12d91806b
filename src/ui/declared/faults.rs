//! A document's faults: found once, listed in the pane, and counted on the rows of the tree.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::{FutureExt, LocalBoxFuture, Shared};
use yew::prelude::*;

use super::{PlaceProps, settings};
use crate::engine::jobs::{CheckFields, ListClasses};
use crate::engine::{Document, Place, Schema};
use crate::model::FieldPath;
use crate::schema::{ClassChoice, Fault};
use crate::ui::controls::{button, icon_button, link, select};
use crate::ui::hooks::{Loaded, use_task};
use crate::ui::keys;
use crate::ui::state::{Action, use_store};
use crate::web::pool;
use crate::{Result, human};

/// Any more are only counted. The command line lists them all.
const MAX_KEPT: usize = 100_000;
const SHOWN_A_STEP: usize = 500;
const MAX_DOCUMENTS: usize = 8;

#[derive(Default)]
struct Findings {
    /// In the order of their paths, so that those under one node lie together.
    kept: Vec<Fault>,
    not_kept: u64,
}

type PendingFindings = Shared<LocalBoxFuture<'static, Result<Rc<Findings>>>>;

thread_local! {
    static FINDINGS: RefCell<Vec<(Document, PendingFindings)>> = const { RefCell::new(Vec::new()) };
}

impl Findings {
    async fn of(document: Document) -> Result<Rc<Self>> {
        let mut findings = Self::default();
        let keep = async |mut faults: Vec<Fault>| {
            let surplus = faults.split_off(faults.len().min(MAX_KEPT - findings.kept.len()));
            findings.kept.extend(faults);
            findings.not_kept += surplus.len() as u64;
            Ok(())
        };
        pool().run_on(0, &CheckFields(document), keep).await?;
        findings.kept.sort_by(|a, b| order(&a.path).cmp(order(&b.path)));
        Ok(Rc::new(findings))
    }

    fn under(&self, path: &FieldPath) -> &[Fault] {
        let from_here = &self.kept[self.kept.partition_point(|fault| order(&fault.path).lt(order(path)))..];
        &from_here[..from_here.partition_point(|fault| fault.path.starts_with(path))]
    }

    /// `3 faults`, or `100,000+ faults` where some were not kept.
    fn count_under(&self, path: &FieldPath) -> String {
        let count = self.under(path).len() as u64;
        match self.not_kept {
            more if more == 0 || path.is_root() => human::counted(count + more, "fault"),
            _ => format!("{}+ faults", human::count(count)),
        }
    }
}

/// Row 9 comes before row 10.
fn order(path: &FieldPath) -> impl Iterator<Item = (Option<u64>, &String)> {
    path.keys().iter().map(|key| (key.parse().ok(), key))
}

#[hook]
fn use_findings(document: &Document) -> Loaded<Rc<Findings>> {
    use_task(Some(document.clone()), |document, _| {
        FINDINGS.with_borrow_mut(|known| {
            known.retain(|(_, finding)| !matches!(finding.peek(), Some(Err(_))));
            let place = known.iter().position(|(own, _)| *own == document);
            let fresh = || (document.clone(), Findings::of(document.clone()).boxed_local().shared());
            let entry = place.map_or_else(fresh, |place| known.remove(place));
            known.truncate(MAX_DOCUMENTS - 1);
            known.insert(0, entry.clone());
            entry.1
        })
    })
}

#[component]
pub fn FaultCount(PlaceProps { place }: &PlaceProps) -> Html {
    let findings = use_findings(&place.document);
    let faulty = findings.ready().filter(|findings| !findings.under(&place.path).is_empty());
    faulty
        .map(|findings| html! { <span class="mark faulty">{ findings.count_under(&place.path) }</span> })
        .unwrap_or_default()
}

#[derive(PartialEq, Properties)]
pub struct FaultsProps {
    pub place: Place,
    pub schema: Schema,
}

#[component]
pub fn Faults(FaultsProps { place, schema: Schema { location, revision, class } }: &FaultsProps) -> Html {
    let store = use_store();
    let steps = use_state(|| 1);
    let findings = use_findings(&place.document);
    let list = ListClasses { document: place.document.as_stored(), declaration: location.clone() };
    let classes = use_task(Some((list, *revision)), |(list, _), _| async move { pool().run(&list).await });
    use_effect_with(classes.ready().map(|classes| classes.1.clone()), {
        let suggest = store.on(Action::Suggest);
        move |likeliest| likeliest.iter().for_each(|class| suggest.emit(class.clone()))
    });
    let menu = classes.ready().map(|classes| {
        let (names, likeliest) = &**classes;
        let chosen = if let ClassChoice::Named(name) = class { name } else { likeliest };
        let unknown = Some(chosen).filter(|chosen| !names.contains(chosen));
        let options: Vec<_> = names.iter().chain(unknown).map(|name| (name.clone(), name.clone())).collect();
        let location = location.clone();
        select("Class", &options, chosen, store.setter(move |name: String| settings::choosing(&location, &name)))
    });
    let faults = findings.ready().map_or(&[][..], |findings| findings.under(&place.path));
    // A verdict waits for the name of its class, which is kept if the declaration is edited.
    let verdict = match (findings.ready().filter(|_| menu.is_some() || classes.error.is_some()), &findings.error) {
        (Some(findings), _) if faults.is_empty() && findings.not_kept == 0 => {
            ("sound", if findings.kept.is_empty() { "No faults" } else { "No faults here" }.to_owned())
        }
        (Some(findings), _) => ("faulty", findings.count_under(&place.path)),
        (_, Some(error)) => ("failed", format!("Not checked: {}", error.cause())),
        _ => ("waiting", "Checking…".to_owned()),
    };
    let item = |fault: &Fault| {
        let field = link(&fault.path.name(), store.selector(place.document.at(fault.node())));
        html! { <li data-fault={fault.path.to_string()}>{ field }{ " " }{ &fault.message }</li> }
    };
    let shown = *steps * SHOWN_A_STEP;
    let remove = store.setter(|_| [keys::SCHEMA.reset(), keys::SCHEMA_FILE.reset()]);
    html! {
        <>
            <div class="actions">
                { format!("Checked against {}", location.name()) }
                { menu.unwrap_or_default() }
                <span class={classes!("mark", verdict.0)} role="status">{ verdict.1 }</span>
                { icon_button("×", "Stop checking against this file", remove) }
            </div>
            if !faults.is_empty() {
                <ul class="faults" aria-label="Faults">
                    { for faults.iter().take(shown).map(item) }
                    if faults.len() > shown { <li>{ button("Show more", "", Callback::from(move |_| steps.set(*steps + 1))) }</li> }
                </ul>
            }
        </>
    }
}
