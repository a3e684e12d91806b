//! The view that opens shows what is there, and a box keeps what is typed.

use ndpeek::analysis::{ColourMap, Mark};

use crate::arrays::{PLOT, colour_at, in_menu, readout_at, saved};
use crate::harness::{Page, key};

fn open(page: &Page, setup: &str, view: &str) {
    page.go_to("about:blank");
    page.open(&saved(page, &format!("rng = np.random.default_rng(0)\n{setup}"), "x=x"), "/x", view);
}

/// Of the pixels in the colours of the first classes.
fn class_shares<const N: usize>(page: &Page) -> [f64; N] {
    let pixels = page.pixels(PLOT);
    let counts: [usize; N] = std::array::from_fn(|class| {
        let colour = ColourMap::nth(class);
        pixels.iter().filter(|own| **own == colour).count()
    });
    counts.map(|count| count as f64 / counts.iter().sum::<usize>() as f64)
}

#[test]
fn zoomed_out_each_class_keeps_its_share() {
    let page = Page::new();
    open(&page, "x = rng.random((2000, 2000)) < 0.05", "");
    let [_, marked] = class_shares(&page);
    assert!((0.03..0.08).contains(&marked), "{marked}");
    open(&page, "x = rng.integers(0, 3, (2000, 2000), 'u1')", "");
    let shares = class_shares::<3>(&page);
    assert!(shares.iter().all(|share| (0.28..0.39).contains(share)), "{shares:?}");
}

#[test]
fn a_view_opens_on_a_slice_and_a_range_that_show_something() {
    let page = Page::new();
    open(&page, "x = np.zeros((9, 20, 20)); x[3:6] = rng.random((3, 20, 20))", "");
    assert_eq!(readout_at(&page, [0.01, 0.01])[0], "[4, 0, 0]");
    open(&page, "x = np.arange(9.)[:, None, None] * np.ones((5, 5))", "");
    assert_eq!(page.stat("max"), "8.0", "every slice is constant");
    open(&page, "x = rng.normal(0, 100, (6, 20, 20)); x[0] = np.linspace(-0.2, 0.2, 20)", "");
    let [left, right] = [0.02, 0.98].map(|x| colour_at(&page, [x, 0.5]));
    assert!(left[0].abs_diff(right[0]) > 50, "{left:?} {right:?}");
}

#[test]
fn filters_open_as_colour_images_and_bytes_are_not_stretched() {
    let page = Page::new();
    open(&page, "x = rng.normal(size=(64, 3, 7, 7)).astype('f4')", "");
    assert_eq!(page.text("[role=tab][aria-selected=true]"), "Image");
    assert_eq!(readout_at(&page, [0.5, 0.5])[0], "[0, :, 3, 3]");
    open(&page, "x = np.full((16, 16, 3), 60, 'f4'); x[8:] = 200", "");
    assert_eq!(colour_at(&page, [0.5, 0.2]), [60, 60, 60, 255]);
}

#[test]
fn a_mask_of_nan_is_quiet() {
    let page = Page::new();
    open(&page, "x = rng.random((20, 20)); x[:8] = np.nan", "");
    let [red, green, blue, _] = colour_at(&page, [0.5, 0.1]);
    assert!(red.abs_diff(green) < 16 && green.abs_diff(blue) < 16);
    assert!(!page.pixels(PLOT).contains(&Mark::NaN.colour()));
}

#[test]
fn the_ends_of_a_range_can_be_typed_in_either_order() {
    let page = Page::new();
    open(&page, "x = np.arange(16.).reshape(4, 4)", "&range=1:2");
    in_menu(&page, "Colours", || {
        let type_in = |name: &str, text: &str| page.fill(name, &format!("{text}{}", key::ENTER));
        type_in("Low end", "0,5");
        page.wait_for_text(".refusal", "a point for decimals");
        type_in("Low end", "5");
        type_in("High end", "10");
    });
    assert!(page.state().contains("range=5:10"), "{}", page.state());
}
