//! What the page says about data that it does not show, or has not verified.

use crate::harness::Page;
use crate::support::host::Host;
use crate::support::python;

#[test]
fn a_second_array_is_mentioned_and_compared() {
    let page = Page::new();
    let write = "import numpy as np
for name, second in [('a', 1), ('b', 2)]:
    with open(name + '.npy', 'wb') as file:
        np.save(file, np.arange(5)), np.save(file, [second])";
    python(page.files(), write);
    page.pick(&[&page.files().join("a.npy")]);
    page.wait_for_text("[role=note]", "a second array, which is not shown");

    page.drop_files(".header .compare", &[&page.files().join("b.npy")]);
    page.wait_for_text("[role=treeitem][data-change=changed]", "(rest of the file)");
    page.click("[role=treeitem][data-change=changed]");
    page.wait_for_text(".subtitle", "differs, and is not shown");
    page.settle();
    assert!(page.texts("[role=alert]").is_empty());
}

#[test]
fn the_figures_of_a_remote_slice_are_unverified_until_the_whole_is_read() {
    let page = Page::new();
    python(page.files(), "import numpy as np; np.savez('big.npz', w=np.ones((70, 1000, 1000), 'u1'))");
    let host = Host::serve(page.files(), &[]);
    page.visit(&format!("src={}&path=/w", host.url("big.npz")));
    page.wait_for_text(".figures", "Slice, unverified");
    page.click(".figures .offer button");
    assert_eq!(page.stat("max"), "1");
    assert!(!page.text(".figures").contains("unverified"));
}
