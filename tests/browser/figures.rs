//! A figure holds what the plot shows, and the command line draws the same one.

use std::fs;

use crate::arrays::saved;
use crate::harness::{Page, in_each_browser};
use crate::support::{ndpeek, python};

const ARRAYS: &str = "attention=np.eye(3), tokens=['The', '<cat>', 'sat'], points=np.arange(40.).reshape(20, 2)";

/// Moves it to `name` among the test's files.
fn save(page: &Page, button: &str, ending: &str, name: &str) {
    page.click_on(button);
    fs::rename(page.download(ending), page.files().join(name)).unwrap();
}

fn words_in(page: &Page, name: &str) -> Vec<String> {
    let code = format!(
        "from xml.etree import ElementTree
for text in ElementTree.parse('{name}').iterfind('.//{{*}}text'): print(text.text)"
    );
    python(page.files(), &code).lines().map(str::to_owned).collect()
}

#[test]
fn an_attention_map_keeps_its_tokens_and_is_sharp() {
    in_each_browser(|page| {
        page.open(&saved(page, "", ARRAYS), "/attention", "&view=heatmap&caption=Head%201");
        page.click_on("Figure");
        save(page, "Save figure as SVG", "arrays.attention.svg", "out.svg");
        let words = words_in(page, "out.svg");
        let count = |word: &str| words.iter().filter(|own| *own == word).count();
        assert_eq!(["Head 1", "<cat>"].map(count), [1, 2], "{words:?}");
        save(page, "Save figure as PNG", "arrays.attention.png", "out.png");
        python(page.files(), "import PIL.Image; assert min(PIL.Image.open('out.png').size) > 1000");
    });
}

#[test]
fn the_command_line_draws_each_plot_as_the_page_does() {
    let page = Page::new();
    let file = saved(&page, "", ARRAYS);
    for view in ["view=heatmap", "view=line", "view=scatter", "view=histogram", "view=top", "expr=svdvals(x)"] {
        page.open(&file, "/points", &format!("&{view}"));
        page.click_on("Figure");
        save(&page, "Save figure as SVG", ".svg", "page.svg");
        page.click_on("Close");
        ndpeek(&[&"figure", &file, &"/points", &"--view", &view, &"-o", &page.files().join("command.svg")]).success();
        let words = words_in(&page, "page.svg");
        assert!(words.len() > 5, "{view}: {words:?}");
        assert_eq!(words_in(&page, "command.svg"), words, "{view}");
    }
}
