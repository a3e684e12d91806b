//! "Export" and "Copy as Python", with real Python reading what they give.

use std::fs;

use crate::harness::{Page, in_each_browser};
use crate::support::python;

const ARRAYS: &str = "import numpy as np
np.savez('run.npz', **{'../cube': np.arange(24.).reshape(2, 3, 4), 'mixed': np.array([1, 'a'], object)})";

fn open_cube(page: &Page, view: &str) {
    python(page.files(), ARRAYS);
    page.open(&page.files().join("run.npz"), "/..~1cube", view);
}

/// Exports by the button that begins with `format`, and moves the download whose name ends so to the test's files.
pub fn export(page: &Page, choices: &[&str], format: &str, name: &str) {
    page.click_on("Export");
    choices.iter().chain([&format]).for_each(|choice| page.click_on(choice));
    fs::rename(page.download(name), page.files().join(format!("out{format}"))).unwrap();
    page.wait_for("!document.querySelector('dialog[open]')");
}

#[test]
fn the_slice_in_view_or_the_whole_array_is_saved() {
    in_each_browser(|page| {
        open_cube(page, "&view=heatmap&slice=1");
        export(page, &[], ".csv", "run..._cube.1.csv");
        export(page, &["The whole field"], ".zanj", "run..._cube.zanj");
        assert_eq!(
            fs::read_to_string(page.files().join("out.csv")).unwrap().lines().next(),
            Some("12.0,13.0,14.0,15.0")
        );
        let shape = python(page.files(), "import zanj; print(zanj.ZANJ().read('out.zanj')['../cube'].shape)");
        assert_eq!(shape, "(2, 3, 4)\n");
    });
}

#[test]
fn a_table_is_saved_as_sorted_and_filtered_or_whole() {
    let page = Page::new();
    let tables = "import numpy as np, zanj
rows = [(step, step * 7 % 100) for step in range(300)]
zanj.ZANJ().save({'log': [dict(step=step, loss=loss) for step, loss in rows]}, 'run.zanj')
np.savez('run.npz', log=np.array(rows, [('step', 'i2'), ('loss', 'i2')]))";
    python(page.files(), tables);
    for file in ["run.zanj", "run.npz"] {
        page.open(&page.files().join(file), "/log", "&sort=loss&desc=1&where=step:%3C200,loss:%3E97");
        export(&page, &[], ".csv", "run.log.csv");
        assert_eq!(
            fs::read_to_string(page.files().join("out.csv")).unwrap(),
            "step,loss\n57,99\n157,99\n14,98\n114,98\n"
        );
        export(&page, &[], ".npz", "run.log.npz");
        assert_eq!(
            python(page.files(), "import numpy; print(numpy.load('out.npz')['step'].tolist())"),
            "[57, 157, 14, 114]\n"
        );
        export(&page, &["The whole table"], ".jsonl", "run.log.jsonl");
        assert_eq!(fs::read_to_string(page.files().join("out.jsonl")).unwrap().lines().count(), 300);
    }
}

#[test]
fn a_png_is_the_picture_in_view() {
    let page = Page::new();
    open_cube(&page, "&view=heatmap&slice=:,:,0&axes=x,y,at&colours=grey&range=4:16");
    export(&page, &[], ".png", ".png");
    let levels =
        python(page.files(), "import numpy, PIL.Image; print(numpy.array(PIL.Image.open('out.png'))[..., 0].tolist())");
    assert_eq!(levels, "[[0, 170], [0, 255], [85, 255]]\n");
}

#[test]
fn a_refusal_is_shown_in_the_dialog() {
    let page = Page::new();
    python(page.files(), ARRAYS);
    page.open(&page.files().join("run.npz"), "", "");
    page.click_on("Export");
    page.click_on(".npz");
    page.wait_for_text("dialog [role=alert]", "/mixed: a .npy cannot hold");
}

#[test]
fn the_copied_python_loads_the_slice_in_view() {
    in_each_browser(|page| {
        open_cube(page, "&view=heatmap&slice=1,:,2:");
        let script = page.copied_by(|| page.click_on("Copy as Python"));
        let printed = python(page.files(), &format!("{script}\nprint(value.tolist())"));
        assert_eq!(printed, "[[14.0, 15.0], [18.0, 19.0], [22.0, 23.0]]\n");
    });
}
