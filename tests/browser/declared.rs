//! Declarations, aliases, batches and unpacking in the page.

use crate::harness::{Page, escaped, in_each_browser};
use crate::support::{fixture, python};

#[test]
fn a_python_file_dropped_beside_the_data_lists_its_faults() {
    in_each_browser(|page| {
        page.visit("");
        page.drop_files("body", &[&fixture("schemas/tf_bad_missing.json"), &fixture("schemas/extension_types.py")]);
        assert_eq!(page.attribute("main [data-fault]", "data-fault").unwrap(), "/history/1/mask");
        page.wait_for_text("[role=tree] .default", "default");
        page.wait_for_text("[role=tree] .faulty", "1 fault");
        assert!(page.texts("[role=tree] .annotation").contains(&"Tuple[Masked, ...]".to_owned()));

        // A missing field leads to the group that lacks it.
        page.click("[data-fault] button");
        page.settle_on("/history/1");
        page.fill("Class", "Span");
        page.wait_for_text("main [role=status]", "No faults here");
        assert!(page.state().contains("schemafile=extension_types.py:Span"), "{}", page.state());
        page.click_on("Stop checking");
        page.wait_for("!document.querySelector('.mark')");
    });
}

#[test]
fn a_refused_declaration_names_its_line_and_can_be_put_aside() {
    let page = Page::new();
    let [data, schema] =
        ["tf_ok_scalars.json", "refused_default.py"].map(|name| escaped(&page.url_of(&fixture("schemas").join(name))));
    page.visit(&format!("src={data}&path=/count&schema={schema}:Sample"));
    page.wait_for_text("[role=alert]", "line 6: Sample.momentum");
    page.click_on("Stop checking");
    page.wait_for_text(".value-view", "3");
}

#[test]
fn bytes_unpack_by_hand_as_they_do_by_declaration() {
    let page = Page::new();
    let file = fixture("xtructure/packed_bits.npz");
    page.open(
        &file,
        "/faces",
        &format!("&schema={}:Cube", escaped(&page.url_of(&fixture("schemas/xtructure_packed.py")))),
    );
    let declared = [page.text(".subtitle"), page.stat("mean")];

    page.open(&file, "/faces", "");
    page.click_on("Unpack bits");
    page.fill("Bits a value", "3 ");
    page.wait_for_text(".subtitle", "4 × 56");
    page.fill("Shape of a row", "6 x 9\u{e007}");
    page.wait_for_text(".subtitle", "4 × 6 × 9");
    page.reload();
    page.settle_on("/faces");
    assert_eq!([page.text(".subtitle"), page.stat("mean")], declared);

    page.fill("Shape of a row", "99\u{e007}");
    page.wait_for_text("[role=alert]", "needs 38 bytes, but a row has 21");
    page.click_on("Show the bytes");
    page.wait_for_text(".subtitle", "4 × 21");
}

#[test]
fn a_batch_is_told_apart_and_its_unused_slots_are_counted() {
    let page = Page::new();
    page.open(&fixture("xtructure/nested_batch.npz"), "/board", "");
    assert_eq!(page.texts(".batch span"), ["Batch 2 × 5, each 3 × 4", "0 of 10 slots unused"]);
    page.open(&fixture("schemas/xtructure_ok_batch.npz"), "", "");
    assert_eq!(page.texts(".batch span"), ["10 of 10 slots unused"]);
}

#[test]
fn an_alias_is_a_link_to_its_anchor() {
    let page = Page::new();
    page.open(&fixture("myia/values.yaml"), "/layer/weights", "");
    page.element("[aria-selected=true] .alias");
    page.click_on("/arrays/again");
    page.settle_on("/arrays/again");
}

#[test]
fn copy_as_dataclass_describes_the_fields() {
    let page = Page::new();
    page.open(&fixture("schemas/dataclass_ok_defaults.json"), "", "");
    page.click_on("Copy as dataclass");
    page.wait_for_text("dialog[open] pre", "class Data:\n    optimizer: Optimizer\n    layers: list[int]");
}

#[test]
fn marked_fill_values_leave_the_colour_range_but_not_the_statistics() {
    let page = Page::new();
    let write = "import numpy as np
cost = np.full((4, 50), 2**32 - 1, 'u4')
cost[:3] = np.arange(150).reshape(3, 50)
np.savez('a.npz', __xtructure_class_name__='Heap', cost=cost, key=np.zeros(4, 'i1'))";
    python(page.files(), write);
    page.open(&page.files().join("a.npz"), "/cost", "&view=heatmap");
    let colours = || [[0.1, 0.1], [0.9, 0.6]].map(|place| page.pixel("main canvas", place));
    let [low, high] = colours();
    assert_eq!(low, high);

    page.click_on("Mark fill value 4294967295");
    page.wait_for_text(".legend", "fill");
    page.settle();
    let [low, high] = colours();
    assert_ne!(low, high);
    assert_eq!([page.stat("max"), page.text(".batch [title]")], ["4294967295", "1 of 4 slots unused"]);
}

#[test]
fn the_deepest_data_and_declarations_fit_the_stack_of_a_browser() {
    let page = Page::new();
    let write = r#"open('deep.yaml', 'w').write('{next: ' * 499 + '1' + '}' * 499)
classes = 'from dataclasses import dataclass\n@dataclass\nclass A:\n  next: A | None\n'
for depth in (200, 100_000):
    open(f'{depth}.py', 'w').write(classes + 'T = ' + 'list[' * depth + 'int' + ']' * depth)"#;
    python(page.files(), write);
    let schema = |name: &str| format!("&schema={}", escaped(&page.url_of(&page.files().join(name))));
    page.open(&page.files().join("deep.yaml"), "", &schema("200.py"));
    assert_eq!(page.text("main [role=status]"), "1 fault");
    page.open(&page.files().join("deep.yaml"), "", &schema("100000.py"));
    page.wait_for_text("[role=alert]", "limit of 500 levels");
}
