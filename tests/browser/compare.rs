//! Comparing two files or two fields, and several runs on one plot.

use crate::harness::{Page, in_each_browser, key};
use crate::support::python;

const RUNS: &str = "import json
for name, (rate, steps) in dict(a=(0.1, 30), b=(0.2, 33)).items():
    history = [dict(step=step, loss=1 / (1 + step) + (rate if step == 7 else 0)) for step in range(steps)]
    json.dump({'lr': rate, 'only_' + name: 1, 'history': history, 'ema': {'n': 1}, 'net': {'n': 2}}, open(name + '.json', 'w'))";

fn open_runs(page: &Page, state: &str) {
    python(page.files(), RUNS);
    let [a, b] = ["a.json", "b.json"].map(|name| page.url_of(&page.files().join(name)));
    page.visit(&format!("src={a}&src={b}&{state}"));
    page.settle();
}

#[test]
fn one_changed_cell_among_200_arrays_is_found_and_drawn() {
    in_each_browser(|page| {
        let files = "import numpy as np, models, safetensors.numpy
model = models.healthy(); np.savez_compressed('before', **model)
model['blocks.17.mlp.w'][3, 40] += 0.5; safetensors.numpy.save_file(model, 'after.safetensors')";
        python(page.files(), files);
        page.pick(&[&page.files().join("before.npz")]);
        page.settle();
        page.drop_files(".header .compare", &[&page.files().join("after.safetensors")]);
        page.wait_for_text(".subtitle", "1 difference");
        page.settle();
        page.click_on("Hide what is the same");
        page.wait_until("two rows", || {
            (page.texts("[role=treeitem] .name") == ["A and B", "blocks.17.mlp.w"]).then_some(())
        });

        page.click("[role=treeitem][data-change=changed]");
        page.settle_on("/blocks.17.mlp.w");
        assert_eq!(page.text(".subtitle"), "1 of 1,536 cells differs");
        assert!(page.text(".gaps").contains("0.5 at [3, 40]"), "{}", page.text(".gaps"));
        let colour = |section: usize, [row, column]: [f64; 2]| {
            let canvas = format!(".side-by-side > section:nth-child({section}) canvas");
            let at = page.eval(&format!(
                "(canvas => {{ const [x, y, width, height] = canvas.dataset.plot.split(' ').map(Number);
                    return [...canvas.getContext('2d').getImageData((x + width * {column}) * devicePixelRatio,
                        (y + height * {row}) * devicePixelRatio, 1, 1).data] }})(document.querySelector('{canvas}'))"
            ));
            at.to_string()
        };
        let changed = [3.5 / 32.0, 40.5 / 48.0];
        let same = [20.5 / 32.0, 9.5 / 48.0];
        let other = [9.5 / 32.0, 20.5 / 48.0];
        assert_eq!(colour(1, same), colour(2, same));
        assert_ne!(colour(1, changed), colour(2, changed));
        assert_eq!(colour(3, same), colour(3, other));
        assert_ne!(colour(3, same), colour(3, changed));

        page.fill("atol", &format!("0.6{}", key::ENTER));
        page.wait_for_text(".subtitle", "No differences");
    });
}

#[test]
fn a_link_holds_the_comparison_of_values_and_tables() {
    let page = Page::new();
    open_runs(&page, "compare=1&changes=1&path=/lr");
    assert_eq!(page.texts(".before-and-after pre"), ["0.1", "0.2"]);
    assert_eq!(page.texts("[data-change=removed] .name"), ["only_a"]);
    assert!(page.texts("[data-change=added] .name").contains(&"only_b".to_owned()));

    page.click("[role=treeitem][aria-level='2'][data-change=within]");
    page.settle_on("/history");
    assert_eq!(page.text(".subtitle"), "1 row changed, 3 rows added; in loss");
    assert!(page.text(".virtual-table [aria-rowindex='2']").contains("0.225 → 0.325"));

    page.click_on("Swap A and B");
    page.wait_until("the swap", || (page.texts("[data-change=added] .name") == ["only_a"]).then_some(()));
    page.click_on("Open in B");
    page.wait_for_text("h1", "a.json");
    assert!(!page.state().contains("compare"));
}

#[test]
fn two_fields_of_one_file_are_compared() {
    let page = Page::new();
    open_runs(&page, "compare=0&field0=/ema&path=/ema");
    page.fill("Field in B", &format!("/net{}", key::ENTER));
    page.wait_for_text(".virtual-table", "1 → 2");
    assert_eq!(page.text(".subtitle"), "1 difference");
}

#[test]
fn a_column_from_each_run_goes_on_one_plot() {
    let page = Page::new();
    open_runs(&page, "path=/history/loss");
    page.click_on("All runs");
    page.wait_until("both curves", || (page.texts(".legend li") == ["a.json", "b.json"]).then_some(()));
    page.settle();
    let pixels = page.pixels(".view canvas");
    for colour in [0, 1].map(ndpeek::analysis::ColourMap::nth) {
        assert!(pixels.contains(&colour), "no curve is drawn in {colour:?}");
    }
}
