//! The overview of a model.

use crate::harness::{Page, in_each_browser};
use crate::support::python;

const FIRST_ROW: &str = ".virtual-table [aria-rowindex='2']";

#[test]
fn one_nan_among_200_arrays_is_found_and_leads_to_its_cell() {
    in_each_browser(|page| {
        let planted = "import numpy as np, models\nmodel = models.healthy()\nmodel['blocks.17.mlp.w'][3, 40] = np.nan";
        python(page.files(), &format!("{planted}\nnp.savez_compressed('model', **model)"));
        page.open(&page.files().join("model.npz"), "", "&view=overview");
        assert_eq!(page.texts(".findings li strong"), ["1 array has NaN"]);
        assert_eq!(page.attribute(".virtual-table", "aria-rowcount").unwrap(), "201");

        page.click_on("blocks.17.mlp.w[3, 40]");
        page.settle_on("/blocks.17.mlp.w");
        assert_eq!(page.stat("nan"), "1");
        assert!(page.state().contains("cell=3,40"), "{}", page.state());
    });
}

#[test]
fn rows_sort_and_a_figure_is_plotted_across_layers() {
    let page = Page::new();
    python(page.files(), "import numpy as np, models\nnp.savez('model', **models.healthy(), wide=np.float32([-9, 9]))");
    page.open(&page.files().join("model.npz"), "", "&view=overview");
    page.wait_for_text(".findings", "Nothing looks wrong in 201 arrays");
    let deviations = page.pixels(".across canvas");

    page.click(".virtual-table [role=columnheader]:nth-child(5) button");
    page.wait_for_text(FIRST_ROW, "wide");
    page.fill("Statistic to plot", "Norm");
    page.wait_until("another plot", || (page.pixels(".across canvas") != deviations).then_some(()));
    page.reload();
    page.settle();
    assert!(page.text(FIRST_ROW).contains("wide") && page.state().contains("measure=norm"));
}

#[test]
fn a_large_download_waits_for_a_click() {
    let page = Page::new();
    python(
        page.files(),
        "import numpy as np\nnp.savez('large', a=np.ones(40 << 20, 'u1'), b=np.zeros(40 << 20, 'u1'))",
    );
    page.open(&page.files().join("large.npz"), "", "&view=overview");
    page.wait_for_text(".findings", "0 of 2 arrays read so far");
    page.control("Read the arrays (downloads 84 MB)");
}
