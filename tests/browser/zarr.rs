//! Zarr stores that are too large to read whole.

use ndpeek::analysis::ColourMap;

use crate::harness::Page;
use crate::support::python;

#[test]
fn a_trillion_cells_open_on_a_corner_and_their_statistics_wait() {
    let page = Page::new();
    let code = "import zarr
zarr.create_array('vast.zarr', shape=(10**6, 10**6), chunks=(500, 500), dtype='f4')[:500, :500] = 7";
    python(page.files(), code);
    page.open(&page.files().join("vast.zarr"), "", "");
    let seven = ColourMap::Viridis.colour(1.0);
    assert!(page.pixels(".view > :not(.figures) canvas").contains(&seven));
    assert!(page.texts("main [data-stat]").is_empty());
    page.wait_for_text("main button", "Compute statistics (downloads");
    assert!(page.host.log().iter().filter(|asked| asked.target.contains("/c/")).count() < 200);
}
