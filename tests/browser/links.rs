//! Every control survives a round trip through its link. The controls are found on the page, so a new one is covered.

use std::fs;

use serde_json::{Value, json};

use crate::arrays::in_menu;
use crate::harness::{Page, key};
use crate::support::{in_project, python};

/// Everything that holds a state. Play, and what is in a dialog, are actions rather than parts of the view.
const CONTROLS: &str = "[...document.querySelectorAll(
    '.panes :is(select, input:not([type=file]), [aria-pressed], [role=tab], [role=separator]), [role=columnheader] > button, [role=columnheader] .name')]
    .filter(control => control.checkVisibility() && !control.closest('dialog') && !control.disabled)";
const NAME: &str = "(control => (control.ariaLabel ?? (control.labels?.[0] ?? control).innerText).trim())";

/// What to type into the box whose name begins so. Any other box gets a 1.
const TYPED: [(&str, &str); 6] = [
    ("Slice", "[..., 1:]"),
    ("Low end", "-0.25"),
    ("High end", "7000"),
    ("Go to index", "2, 1"),
    ("Filter step", "> 20"),
    ("Filter", "> 0"),
];

const DATA: &str = "
import numpy as np, zanj
for name, shift in [('a', 0), ('b', 1)]:
    ramp = np.arange(3 * 30 * 40).reshape(3, 30, 40) + shift
    zanj.ZANJ().save({
        'stack': ramp.astype('f4'), 'waves': np.exp(1j * ramp[0]), 'pixels': ramp.T.astype('u1'), 'points': ramp.reshape(-1, 2),
        'heads': ['x', 'y', 'z'], 'net': {f'layer.{n}.w': ramp[n] * 1.5 for n in range(3)},
        'log': [{'step': n, 'loss': 1 / (n + 1)} for n in range(300)],
    }, name + '.zanj')";

/// The state of each control, the text and the pictures.
fn appearance(page: &Page) -> Value {
    // The remarks on a group's rows come whenever the page is idle.
    page.eval("document.querySelectorAll('main .remark').forEach(remark => remark.style.display = 'none')");
    let controls = format!(
        "{CONTROLS}.map(c => [{NAME}(c), c.value, c.checked, c.ariaPressed, c.ariaSelected, c.ariaValueNow, c.parentNode.ariaSort].join())"
    );
    let hash = "canvas => [...canvas.toDataURL()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt()) | 0, 0)";
    page.eval(&format!(
        "{{controls: {controls}, text: document.querySelector('main').innerText, theme: document.documentElement.dataset.theme,
            pictures: [...document.querySelectorAll('main canvas')].map({hash})}}"
    ))
}

/// Gives the control another state.
fn operate(page: &Page, name: &str) {
    let control = format!("{CONTROLS}.find(control => {NAME}(control) === {})", json!(name));
    if matches!(page.eval(&format!("{control}.type")).as_str(), Some("text" | "number")) {
        let text = TYPED.iter().find(|(start, _)| name.starts_with(start)).map_or("1", |(_, text)| text);
        return page.fill(name, &format!("{text}{}", key::ENTER));
    }
    let script = "control => {
        if (control.matches('button, [type=checkbox]')) return control.click();
        control.value = control.options ? [...control.options].findLast(option => !option.selected)?.value : control.max;
        for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, {bubbles: true}));
    }";
    page.eval(&format!("({script})({control})"));
}

fn changes_link(page: &Page, what: &str, change: impl FnOnce()) {
    let before = page.state();
    change();
    page.wait_until(&format!("{what} to change the link {before}"), || (page.state() != before).then_some(()));
    page.settle();
}

/// Those that match `selector`, as long as new ones turn up.
fn operate_each(page: &Page, selector: &str) {
    let mut done: Vec<String> = Vec::new();
    let names = format!("{CONTROLS}.filter(control => control.matches({})).map({NAME})", json!(selector));
    // Last first, since the controls that come first can take later ones away.
    while let Some(name) =
        serde_json::from_value::<Vec<String>>(page.eval(&names)).unwrap().into_iter().rfind(|name| !done.contains(name))
    {
        operate(page, &name);
        page.settle();
        done.push(name);
    }
}

fn operate_all(page: &Page) {
    let menus = "[...document.querySelectorAll('main .menu > button')].map(menu => menu.ariaLabel)";
    for menu in serde_json::from_value::<Vec<String>>(page.eval(menus)).unwrap().iter().rev() {
        if page.eval(menus).as_array().unwrap().contains(&json!(menu)) {
            in_menu(page, menu, || operate_each(page, ".panel :not([aria-label^=Lengths])"));
        }
    }
    operate_each(page, "main :not([role=tab]), [aria-pressed]");
}

fn assert_round_trip(page: &Page) {
    // Neither the pointer nor the focus is in a link.
    page.hover(".brand", [0.5, 0.5]);
    page.eval("void (document.activeElement.blur(), localStorage.clear())");
    page.state();
    page.settle();
    let link = page.eval("location.href");
    let before = appearance(page);
    page.go_to("about:blank");
    page.go_to(link.as_str().unwrap());
    page.settle();
    for (aspect, after) in appearance(page).as_object().unwrap() {
        assert_eq!(*after, before[aspect], "{link}");
    }
    assert_eq!(page.eval("location.href"), link);
}

/// Each view is a path and more of the link. Pictures are zoomed as well.
fn try_views(views: &[(&str, &str)]) {
    let page = Page::new();
    python(page.files(), DATA);
    for (path, view) in views {
        page.open(
            &page.files().join("a.zanj"),
            path,
            &view.replace("OTHER", &page.url_of(&page.files().join("b.zanj"))),
        );
        if ["heatmap", "image", "line", "scatter"].iter().any(|plot| view.ends_with(plot)) {
            changes_link(&page, "the wheel", || page.wheel(".view > :not(.figures) canvas", [0.4, 0.4], -300));
            assert_round_trip(&page);
        }
        changes_link(&page, "the controls", || operate_all(&page));
        assert_round_trip(&page);
    }
}

#[test]
fn the_controls_of_pictures_survive() {
    try_views(&[("/stack", "&view=heatmap"), ("/waves", "&view=heatmap"), ("/pixels", "&view=image")]);
}

#[test]
fn the_controls_of_plots_and_grids_survive() {
    try_views(&[
        ("/stack", "&view=line"),
        ("/points", "&view=scatter"),
        ("/stack", "&view=histogram"),
        ("/points", "&view=values"),
    ]);
}

#[test]
fn the_controls_of_tables_and_groups_survive() {
    try_views(&[("/log", "&view=table"), ("/net", ""), ("/net", "&view=overview"), ("/stack", "&src=OTHER&compare=1")]);
}

#[test]
fn the_frame_survives() {
    let page = Page::new();
    python(page.files(), DATA);
    page.open(&page.files().join("a.zanj"), "/stack", "");
    let changes: [(&str, &dyn Fn()); 4] = [
        ("the search", &|| page.fill("Search fields", "a")),
        ("the theme", &|| page.click_on("Switch between light and dark")),
        ("the view", &|| page.click_on("Histogram")),
        ("the splitter", &|| page.drag("[role=separator]", [0.5, 0.5], [30.0, 0.5])),
    ];
    for (what, change) in changes {
        changes_link(&page, what, change);
    }
    assert_round_trip(&page);
}

#[test]
fn a_link_is_repaired_when_the_data_has_changed_shape() {
    let page = Page::new();
    python(page.files(), "import numpy as np; np.save('smaller.npy', np.arange(24).reshape(2, 3, 4))");
    let stale =
        "&view=heatmap&slice=50,:,100:200&axes=at,y,x,at&zoom=70:90,5:900&cell=9,9,9,9&colours=unknown&range=5:1";
    page.open(&page.files().join("smaller.npy"), "", stale);
    assert_eq!(page.texts("[role=alert]"), [""; 0]);
    assert_eq!(
        (page.stat("max"), page.eval("document.querySelector('main input[type=range]').value")),
        ("23".into(), json!("1"))
    );
}

#[test]
fn every_key_is_documented() {
    let read = |file| fs::read_to_string(in_project(file)).unwrap();
    let keys = ["src/base/link.rs", "src/view/keys.rs", "src/ui/keys.rs"].map(read).concat();
    let manual = read("docs/links-and-sharing.md");
    let names: Vec<&str> = keys.lines().filter_map(|line| line.split_once(" = \"")?.1.split('"').next()).collect();
    assert!(names.contains(&"view"));
    let is_missing = |name: &&str| !manual.contains(&format!("`{name}`")) && !manual.contains(&format!("`{name}0`"));
    assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}
