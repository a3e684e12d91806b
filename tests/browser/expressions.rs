//! What is on screen is a value: the box, the menus, exports, Python and shares all agree on it.

use std::path::PathBuf;

use crate::arrays::{PLOT, choose, colour_at, enter, give_role, in_menu, readout_at, saved};
use crate::export::export;
use crate::harness::{Page, in_each_browser, key};
use crate::sharing::copied;
use crate::support::python;

const BOX: &str = ".expression input";

fn in_box(page: &Page) -> String {
    page.eval(&format!("document.querySelector('{BOX}').value")).as_str().unwrap().to_owned()
}

/// The export and the copied lines both give `expected`, which is NumPy in the saved `x`.
#[track_caller]
fn assert_leaves_as(page: &Page, choices: &[&str], expected: &str) {
    export(page, choices, ".npy", ".npy");
    let lines = if choices.is_empty() { page.copied_by(|| page.click_on("Copy as Python")) } else { String::new() };
    let check = format!(
        "import numpy as np
value = np.load('out.npy')
{lines}
x = np.load('arrays.npz')['x']
for found in value, np.load('out.npy'):
    np.testing.assert_allclose(found, {expected}, 1e-9, 1e-12, strict=True)"
    );
    python(page.files(), &check);
}

#[test]
fn each_view_leaves_as_the_numbers_that_it_shows() {
    let page = Page::new();
    let file = saved(&page, "x = np.arange(120.).reshape(4, 5, 6); x[0, 0, 0] = np.nan", "x=x");
    // Each with its value, and the last cell of that as the view prints it.
    let views = [
        ("&view=heatmap&axes=mean,y,x", "np.nanmean(x, 0)", "74.0"),
        ("&view=heatmap&slice=2&axes=at,x,y", "x[2].T", "89.0"),
        ("&view=heatmap&expr=x[1:]*2&axes=y,max,x", "(x[1:] * 2).max(1)", "238.0"),
        ("&view=image&slice=:,:,2::-1", "x[:, :, 2::-1]", "116.0, 115.0, 114.0"),
        ("&view=line&slice=3&axes=at,min,x", "x[3].min(0)", "95.0"),
    ];
    for (view, expected, last) in views {
        page.open(&file, "/x", view);
        assert_eq!(readout_at(&page, [0.98, 0.95]).last().unwrap(), last, "{view}");
        assert_leaves_as(&page, &[], expected);
    }
    page.open(&file, "/x", "&view=values&axes=norm,x,y&slice=1:");
    let cells = page.texts("[role=gridcell]").join(", ");
    assert_leaves_as(&page, &[], &format!("np.reshape([{cells}], (6, 5))"));
    assert_leaves_as(&page, &[], "np.linalg.norm(x[1:], axis=0).T");
    page.open(&file, "/x", "&view=histogram&axes=std,at,at");
    assert_leaves_as(&page, &[], "np.nanstd(x, 0)");
    page.open(&file, "/x", "&view=scatter&expr=x[1:].reshape(-1,2)");
    assert_leaves_as(&page, &[], "x[1:].reshape(-1, 2)");
    page.open(&file, "/x", "&view=top&expr=-x[1]");
    assert_eq!(page.texts(".categories td[title]")[0], "-30.0");
    assert_leaves_as(&page, &[], "-x[1]");
    page.open(&file, "/x", "&view=heatmap&slice=1&zoom=1:3,2:4");
    assert_leaves_as(&page, &["The zoomed part"], "x[1, 1:3, 2:4]");
    assert_leaves_as(&page, &["The whole field"], "x");
}

#[test]
fn a_phase_leaves_as_a_phase() {
    let page = Page::new();
    page.open(&saved(&page, "", "x=np.exp(1j * np.arange(6).reshape(2, 3) / 4)"), "/x", "&view=heatmap");
    choose(&page, "Part of each complex number", "phase");
    assert_eq!(in_box(&page), "angle(x)");
    assert_leaves_as(&page, &[], "np.angle(x)");
}

#[test]
fn menus_write_into_the_box_and_a_mistake_leaves_the_picture() {
    in_each_browser(|page| {
        page.open(&saved(page, "", "x=np.arange(60.).reshape(3, 4, 5), y=np.ones(5)"), "/x", "");
        give_role(page, 0, "std");
        assert_eq!(in_box(page), "nanstd(x, axis=0)");
        enter(page, "Slice", "x[2] - field('/y')");
        assert_eq!(readout_at(page, [0.95, 0.95]), ["[3, 4]", "58.0"]);
        for (typed, pointed_at) in [("x.mean(7) + 1", "x.mean(7)"), ("abs(z)", "z")] {
            enter(page, "Slice", typed);
            page.wait_until("the mistake", || (page.texts(".mistake mark") == [pointed_at]).then_some(()));
            assert_eq!(in_box(page), typed);
            assert_eq!(readout_at(page, [0.95, 0.95]), ["[3, 4]", "58.0"]);
        }
    });
}

#[test]
fn a_typed_flip_of_an_image_stays() {
    let page = Page::new();
    page.open(&saved(&page, "x = np.zeros((8, 9, 9, 3), 'u1'); x[7] = 250, 10, 20", "x=x"), "/x", "");
    enter(&page, "Slice", "[7, :, :, ::-1]");
    assert_eq!(colour_at(&page, [0.5, 0.5]), [20, 10, 250, 255]);
}

#[test]
fn a_mean_after_paging_covers_the_whole_axis() {
    let page = Page::new();
    let file = saved(&page, "", "x=np.arange(501.)[:, None, None] * np.ones((3, 3))");
    page.open(&file, "/x", "&view=heatmap&axes=each,y,x&from0=200");
    give_role(&page, 0, "mean");
    assert_eq!(readout_at(&page, [0.5, 0.5])[1], "250.0");
}

/// Token 7 is " king", and token 9 is nearly the same.
fn model(page: &Page) -> PathBuf {
    let code = "import json, os, numpy as np, safetensors.numpy
os.mkdir('model')
w = np.random.default_rng(0).normal(size=(200, 24)).astype('f4'); w[9] = w[7] + w[8] / 10
safetensors.numpy.save_file({'wte': w}, 'model/model.safetensors'); np.savez('arrays.npz', x=w.astype('f8'))
names = {7: 'Ġking', 9: 'Ġqueen'}
json.dump({names.get(n, f'Ġt{n}'): n for n in range(200)}, open('model/vocab.json', 'w'))";
    python(page.files(), code);
    page.files().join("model/model.safetensors")
}

#[test]
fn a_matrix_is_understood_in_two_clicks() {
    in_each_browser(|page| {
        page.open(&model(page), "/wte", "");
        let analyse = |preset| in_menu(page, "Analyse", || page.click_on(preset));
        analyse("Nearest rows");
        enter(page, "Label or row", " king");
        let nearest = || page.texts(".categories th").into_iter().take(2).collect::<Vec<_>>();
        page.wait_until("the nearest tokens", || (nearest() == ["␣king", "␣queen"]).then_some(()));
        analyse("Spectrum");
        assert_eq!(in_box(page), "svdvals(x)");
        export(page, &[], ".npy", ".npy");
        let check = "import numpy as np
np.testing.assert_allclose(np.load('out.npy'), np.linalg.svdvals(np.load('arrays.npz')['x']))";
        python(page.files(), check);
        analyse("PCA");
        assert_eq!((in_box(page), page.text("[role=tab][aria-selected=true]")), ("pca(x, 2)".into(), "Scatter".into()));
    });
}

#[test]
fn an_axis_splits_into_a_grid_of_panels() {
    let page = Page::new();
    page.open(&saved(&page, "", "x=np.arange(8 * 48.).reshape(8, 48)"), "/x", "");
    in_menu(&page, "Menu of axis 1", || page.fill("Lengths", &format!("3, 4{}", key::ENTER)));
    assert!(in_box(&page).starts_with("x.reshape(8, 3, 4, 4)"), "{}", in_box(&page));
    assert_eq!(readout_at(&page, [0.9, 0.95]), ["[7, 0, 0, 3]", "339.0"]);
}

const ATTENTION: &str =
    "attention=np.random.default_rng(0).random((2, 3, 3)), tokens=['The', 'cat', 'sat'], hush=[1234567]";

#[test]
fn a_share_takes_its_labels_along_and_nothing_else() {
    let page = Page::new();
    for scope in ["Only /attention", "Only the value"] {
        page.go_to("about:blank");
        page.open(&saved(&page, "", ATTENTION), "/attention", "&view=heatmap&axes=mean,y,x");
        let sent = (readout_at(&page, [0.5, 0.9]).split_off(1), page.pixels(PLOT).len());
        assert!(sent.0.contains(&"sat".to_owned()), "{sent:?}");
        page.click_on("Share");
        page.fill("Data to include", scope);
        page.wait_for_text("dialog", "tokens");
        let link = copied(&page, "Copy link with data");
        page.go_to("about:blank");
        page.go_to(&link);
        assert_eq!(readout_at(&page, [0.5, 0.9]).split_off(1), sent.0, "{scope}");
        let tree = page.texts("[role=treeitem]");
        assert!(!tree.concat().contains("hush"), "{tree:?}");
    }
}

#[test]
fn a_png_has_the_colours_of_the_page() {
    let page = Page::new();
    let file = saved(&page, "x = np.arange(4).repeat(8).reshape(2, 4, 4) * 3", "x=x");
    page.open(&file, "/x", "&view=heatmap&slice=1&classes=1");
    let shown = [0.1, 0.9].map(|y| colour_at(&page, [0.5, y]));
    export(&page, &[], ".png", "arrays.x.1.png");
    let read =
        "import numpy, PIL.Image; print(numpy.array(PIL.Image.open('out.png').convert('RGBA'))[::3, 0].tolist())";
    assert_eq!(python(page.files(), read).trim(), format!("{shown:?}"));
}
