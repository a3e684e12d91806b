//! Each view of an array, by the values and the pixels that it shows.

use std::path::PathBuf;

use ndpeek::analysis::{ColourMap, Mark};
use serde_json::json;

use crate::harness::{Browser, Page, in_each_browser, key};
use crate::support::python;

pub const PLOT: &str = ".view > :not(.figures) canvas";

/// Saves `arrays`, which reads like the arguments of `np.savez`, after running `setup`.
pub fn saved(page: &Page, setup: &str, arrays: &str) -> PathBuf {
    python(page.files(), &format!("import numpy as np\n{setup}\nnp.savez_compressed('arrays.npz', {arrays})"));
    page.files().join("arrays.npz")
}

/// From shares of the first plot's width and height to shares of its canvas.
pub fn in_plot(page: &Page, [x, y]: [f64; 2]) -> [f64; 2] {
    let plot: Vec<f64> =
        page.attribute(PLOT, "data-plot").unwrap().split(' ').map(|number| number.parse().unwrap()).collect();
    let size = |side: &str| page.eval(&format!("document.querySelector({}).{side}", json!(PLOT))).as_f64().unwrap();
    [(plot[0] + x * plot[2]) / size("clientWidth"), (plot[1] + y * plot[3]) / size("clientHeight")]
}

pub fn colour_at(page: &Page, shares: [f64; 2]) -> [u8; 4] {
    page.pixel(PLOT, in_plot(page, shares))
}

pub fn readout_at(page: &Page, shares: [f64; 2]) -> Vec<String> {
    page.wait_until("a readout", || {
        page.settle();
        page.hover(PLOT, in_plot(page, shares));
        page.settle();
        Some(page.texts(".readout dt, .readout dd"))
            .filter(|texts| !texts.is_empty() && !texts.contains(&"…".to_owned()))
    })
}

/// Does something in a menu's panel, and closes that.
pub fn in_menu<T>(page: &Page, menu: &str, action: impl FnOnce() -> T) -> T {
    page.click(&format!(".menu > button[aria-label^='{menu}']"));
    page.element(".panel :is(select, input, button)");
    let result = action();
    page.press(&[key::ESCAPE]);
    page.settle();
    result
}

pub fn choose(page: &Page, select: &str, value: &str) {
    page.click(&format!("select[aria-label='{select}'] option[value='{value}']"));
    page.settle();
}

pub fn give_role(page: &Page, axis: usize, role: &str) {
    in_menu(page, &format!("Menu of axis {axis}"), || choose(page, &format!("Role of axis {axis}"), role));
}

fn range(page: &Page, menu: &str) -> Vec<String> {
    let ends =
        in_menu(page, menu, || page.eval("[...document.querySelectorAll('input.number')].map(end => end.value)"));
    serde_json::from_value(ends).unwrap()
}

pub fn enter(page: &Page, name: &str, text: &str) {
    page.fill(name, &format!("{text}{}", key::ENTER));
    page.settle();
}

fn wait_for_link(page: &Page, part: &str) {
    page.wait_until(&format!("{part} in the link"), || page.state().contains(part).then_some(()));
}

#[test]
fn a_picked_file_opens_on_its_one_array_with_row_0_on_top() {
    in_each_browser(|page| {
        page.pick(&[&saved(page, "", "w=np.array([[0, 1], [2, 3.5]], 'f4')")]);
        page.settle_on("/w");
        assert_eq!(["min", "max", "mean", "nan"].map(|name| page.stat(name)), ["0.0", "3.5", "1.625", "0"]);
        assert_eq!(colour_at(page, [0.1, 0.1]), ColourMap::Viridis.colour(0.0));
        assert_eq!(colour_at(page, [0.9, 0.9]), ColourMap::Viridis.colour(1.0));
        assert_eq!(readout_at(page, [0.2, 0.8]), ["[1, 0]", "2.0"]);
    });
}

#[test]
fn cells_off_the_scale_have_their_own_marks() {
    let page = Page::new();
    page.open(&saved(&page, "", "w=np.array([[np.nan, np.inf, -np.inf], [-1, 1, 100]])"), "/w", "&scale=log");
    let colours = [[0.03, 0.1], [0.36, 0.1], [0.7, 0.1], [0.03, 0.9]].map(|place| colour_at(&page, place));
    assert_eq!(
        colours,
        [Mark::NaN, Mark::PositiveInfinity, Mark::NegativeInfinity, Mark::NotPositive].map(Mark::colour)
    );
    assert_eq!(page.texts(".colour-bar li"), ["NaN", "+inf", "−inf", "≤ 0"]);
}

#[test]
fn one_nan_in_a_large_array_shows_and_is_one_click_away() {
    let page = Page::new();
    page.open(&saved(&page, "w = np.ones((3000, 2000), 'f4'); w[2345, 678] = np.nan; w[10, 20] = 9", "w=w"), "/w", "");
    assert!(page.pixels(PLOT).contains(&Mark::NaN.colour()));
    assert!(page.pixels(PLOT).contains(&ColourMap::Viridis.colour(1.0)), "the outlier is averaged away");
    page.click("[data-stat=nan] button");
    page.settle();
    assert_eq!(readout_at(&page, [0.5, 0.5]), ["[2345, 678]", "nan"]);
    assert_eq!(colour_at(&page, [0.5, 0.48]), Mark::NaN.colour());
    assert_ne!(colour_at(&page, [0.3, 0.48]), Mark::NaN.colour());
}

#[test]
fn noise_zoomed_out_does_not_look_blank() {
    let page = Page::new();
    page.open(&saved(&page, "", "w=np.random.default_rng(0).standard_normal((2, 400_000), 'f4')"), "/w", "");
    let low = |page: &Page| range(page, "Colours")[0].parse::<f64>().unwrap();
    assert!((-0.5..0.0).contains(&low(&page)), "{}", low(&page));
    in_menu(&page, "Colours", || choose(&page, "Range", "full"));
    assert!(low(&page) < -4.0);
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_dragging_pans() {
    in_each_browser(|page| {
        page.open(&saved(page, "", "w=np.arange(1600.).reshape(40, 40)"), "/w", "");
        let before = readout_at(page, [0.31, 0.31]);
        page.wheel(PLOT, in_plot(page, [0.31, 0.31]), -400);
        wait_for_link(page, "zoom=");
        assert_eq!(readout_at(page, [0.31, 0.31]), before);
        assert_ne!(readout_at(page, [0.99, 0.99]), ["[39, 39]", "1599.0"]);
        page.drag(PLOT, in_plot(page, [0.31, 0.31]), in_plot(page, [0.7, 0.6]));
        assert_eq!(readout_at(page, [0.7, 0.6]), before);
        page.press(&["0"]);
        assert_eq!(readout_at(page, [0.99, 0.99]), ["[39, 39]", "1599.0"]);
    });
}

#[test]
fn two_fingers_zoom_and_keep_hold_of_their_cells() {
    in_each_browser(|page| {
        // WebKitGTK's driver has no touch.
        if page.driver.browser == Browser::WebKit {
            return;
        }
        page.open(&saved(page, "", "w=np.arange(1600.).reshape(40, 40)"), "/w", "");
        let fingers = [[[0.41, 0.41], [0.21, 0.21]], [[0.61, 0.61], [0.81, 0.81]]];
        let held = fingers.map(|[from, _]| readout_at(page, from));
        page.pinch(PLOT, fingers.map(|places| places.map(|place| in_plot(page, place))));
        wait_for_link(page, "zoom=");
        assert_eq!(fingers.map(|[_, to]| readout_at(page, to)), held);
    });
}

#[test]
fn axes_are_sliced_reduced_swapped_and_spread() {
    in_each_browser(|page| {
        let file = saved(page, "w = np.arange(60.).reshape(3, 4, 5)", "w=w, twin=-w, other=w[0]");
        page.open(&file, "/w", "");
        let corner = || readout_at(page, [0.95, 0.95]);
        assert_eq!(corner(), ["[0, 3, 4]", "19.0"]);
        page.press(&["]"]);
        assert_eq!(corner(), ["[1, 3, 4]", "39.0"]);
        assert_eq!(page.stat("max"), "59.0");
        assert_eq!(page.texts(".figures tbody tr:last-child button"), ["20.0", "39.0"]);
        give_role(page, 0, "mean");
        assert_eq!(corner(), ["[mean, 3, 4]", "39.0"]);
        give_role(page, 0, "x");
        assert_eq!(corner(), ["[2, 3, mean]", "57.0"]);
        enter(page, "Slice", "[1:, :2, ::-1]");
        assert_eq!(corner(), ["[1, 1, 0]", "25.0"]);
        enter(page, "Slice", "[9]");
        page.wait_for_text(".refusal", "index 9 is outside an axis of length 3");
        enter(page, "Slice", "[:, 2]");
        assert_eq!(corner(), ["[2, 2, 4]", "54.0"]);

        page.click_on("twin");
        page.settle_on("/twin");
        assert_eq!(corner(), ["[2, 2, 4]", "-54.0"]);
        page.click_on("other");
        page.settle_on("/other");
        assert_eq!(corner(), ["[3, 4]", "19.0"]);
        page.back();
        page.settle_on("/twin");
        assert_eq!(corner(), ["[2, 2, 4]", "-54.0"]);
    });
}

#[test]
fn a_link_for_another_shape_is_repaired() {
    let page = Page::new();
    let view = "&slice=99,50:60,::0&axes=y,y&zoom=500:900,-3:1e9&view=nonsense&range=5:1&cell=7";
    page.open(&saved(&page, "", "w=np.arange(60.).reshape(3, 4, 5)"), "/w", view);
    assert_eq!(readout_at(&page, [0.95, 0.95]), ["[2, 3, 4]", "59.0"]);
}

#[test]
fn play_steps_through_an_axis() {
    let page = Page::new();
    page.open(&saved(&page, "", "w=np.zeros((500, 4, 5))"), "/w", "");
    page.click_on("Play");
    page.wait_for("document.querySelector('input[type=range]').value > 2");
    page.click_on("Pause");
    page.control("Play");
}

#[test]
fn images_have_their_own_colours_with_channels_first_or_last() {
    let page = Page::new();
    let setup = "w = np.zeros((16, 16, 3), 'u1'); w[:8] = 250, 10, 20; w[8:] = 0, 128, 255";
    let file = saved(&page, setup, "last=w, first=w.transpose(2, 0, 1), batch=np.stack([w] * 5), unit=w / 255");
    for path in ["/last", "/first", "/batch", "/unit"] {
        page.open(&file, path, "");
        assert_eq!([0.2, 0.8].map(|y| colour_at(&page, [0.5, y])), [[250, 10, 20, 255], [0, 128, 255, 255]], "{path}");
    }
    assert_eq!(readout_at(&page, [0.01, 0.99]), ["[15, 0, :]", "0.0, 0.5019607843137255, 1.0"]);
}

#[test]
fn a_line_keeps_a_spike_and_names_its_rows() {
    in_each_browser(|page| {
        let setup = "spike = np.zeros(300_000); spike[150_000] = 1";
        let file = saved(page, setup, "spike=spike, rows=np.arange(20).reshape(2, 10), names=['train', 'test']");
        page.open(&file, "/spike", "");
        let is_blue = |[red, _, blue, alpha]: [u8; 4]| alpha > 0 && blue > red.saturating_add(60);
        assert!((-3..=3).any(|step| is_blue(colour_at(page, [0.5 + f64::from(step) * 0.0005, 0.3]))));
        assert!(!is_blue(colour_at(page, [0.25, 0.3])));
        page.click("[data-stat=max] button");
        assert_eq!(readout_at(page, [0.5, 0.5]), ["index", "150000", "value", "1.0"]);
        page.open(&file, "/rows", "&view=line");
        assert_eq!(readout_at(page, [0.35, 0.5]), ["index", "3", "train", "3", "test", "13"]);
    });
}

#[test]
fn points_are_scattered() {
    let page = Page::new();
    page.open(&saved(&page, "", "w=np.linspace([0, 0], [1, 1], 201)"), "/w", "&bounds=0:1,0:1");
    assert_eq!([[0.25, 0.75], [0.25, 0.25]].map(|place| colour_at(&page, place)[3] > 0), [true, false]);
}

#[test]
fn dragging_on_the_histogram_sets_the_range() {
    let page = Page::new();
    page.open(&saved(&page, "", "w=np.arange(101.).reshape(1, 101).repeat(3, 0)"), "/w", "");
    assert_ne!(colour_at(&page, [0.8, 0.1]), ColourMap::Viridis.colour(1.0));
    page.drag(".figures canvas", [0.3, 0.4], [0.6, 0.4]);
    page.settle();
    assert_eq!(
        [0.2, 0.8].map(|x| colour_at(&page, [x, 0.1])),
        [0.0, 1.0].map(|share| ColourMap::Viridis.colour(share))
    );
    page.click_on("Histogram");
    in_menu(&page, "Scale", || choose(&page, "Range", "robust"));
    assert_eq!(range(&page, "Scale"), ["1", "99"]);
    assert!(readout_at(&page, [0.5, 0.5])[1].ends_with(" cells"));
}

#[test]
fn complex_numbers_show_a_part_and_categories_their_counts() {
    let page = Page::new();
    let file = saved(&page, "", "z=np.full((2, 2), 3 - 4j), words=['b', '<i>a', 'b'], mask=np.eye(3, dtype=bool)");
    page.open(&file, "/z", "");
    assert_eq!(readout_at(&page, [0.2, 0.2])[1], "5.0");
    choose(&page, "Part of each complex number", "imaginary");
    assert_eq!(readout_at(&page, [0.2, 0.3])[1], "-4.0");
    page.open(&file, "/words", "&view=categories");
    assert_eq!(page.texts(".categories th, .categories td:nth-child(2)"), ["b", "2", "<i>a", "1"]);
    page.open(&file, "/mask", "");
    assert_eq!(page.texts(".colour-bar li"), ["False", "True"]);
    assert_eq!(colour_at(&page, [0.03, 0.03]), ColourMap::nth(1));
}

#[test]
fn the_grid_prints_values_as_numpy_does() {
    let page = Page::new();
    let setup = "arrays = dict(
        wide=np.array([2**64 - 1, 2**53 + 1], 'u8'), single=np.array([0.1, 1e-5, 1234567, -0.0, np.inf], 'f4'),
        half=np.array([0.1, 65504, 999], 'f2'), double=np.array([1e16, 1 / 3, 5e-324]), z=np.array([1 + 2j, -0.5j]),
        days=np.array(['1969-07-20', 'NaT'], 'M8[D]'), times=np.array(['2024-02-29T12:00:00.5'], 'M8[ms]'))
import json; json.dump({name: [str(value) for value in array] for name, array in arrays.items()}, open('texts.json', 'w'))";
    let file = saved(&page, setup, "**arrays");
    let texts: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(page.files().join("texts.json")).unwrap()).unwrap();
    for (name, expected) in texts {
        page.open(&file, &format!("/{name}"), "&view=values");
        assert_eq!(json!(page.texts("[role=gridcell]")), expected);
    }
}

#[test]
fn any_cell_of_a_long_grid_can_be_reached_selected_and_copied() {
    in_each_browser(|page| {
        page.open(
            &saved(page, "w = np.zeros((1_500_000, 2), 'i1'); w[1_234_567:1_234_569] = [[1, 2], [3, 4]]", "w=w"),
            "/w",
            "&view=values",
        );
        enter(page, "Go to index", "1234567, 0");
        assert_eq!(page.texts("[role=gridcell][aria-selected=true]"), ["1"]);
        page.click("[data-cell='1234567,0']");
        page.press(&[key::SHIFT, key::DOWN]);
        page.press(&[key::SHIFT, key::RIGHT]);
        assert_eq!(page.copied_by(|| page.press(&[key::CONTROL, "c"])), "1\t2\n3\t4");
        page.click("[data-cell='1234567,0']");
        page.press(&[key::END]);
        page.element("[data-cell='1499999,1'][aria-selected=true]");
    });
}

#[test]
fn a_flipped_bit_in_a_pass_that_workers_share_is_refused() {
    let page = Page::new();
    let code = "import numpy as np
np.savez('good.npz', w=np.arange(3_000_000.))
data = bytearray(open('good.npz', 'rb').read()); data[20_000_000] ^= 1; open('bad.npz', 'wb').write(data)";
    python(page.files(), code);
    page.pick(&[&page.files().join("good.npz")]);
    page.settle_on("/w");
    assert_eq!(page.stat("max"), "2999999.0");
    page.pick(&[&page.files().join("bad.npz")]);
    page.wait_for_text("main [role=alert]", "bad.npz: /w: bad checksum");
    assert_eq!(page.texts("main [data-stat], main canvas"), [""; 0]);
}
