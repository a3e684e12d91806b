//! The viewer in a frame of another page.

use std::fs;

use serde_json::json;

use crate::harness::in_each_browser;

#[test]
fn an_embed_leads_back_up_to_its_view_and_leaves_the_hosts_history_alone() {
    in_each_browser(|page| {
        fs::write(page.files().join("run.json"), r#"{"net": {"a": 1, "b": 2}}"#).unwrap();
        let link = "../any/where/#src=../../files/run.json&path=/net&view=children&by=name:1&embed=1";
        let host = page.files().join("host.html");
        fs::write(&host, format!("<iframe src='{link}' width=900 height=520></iframe>")).unwrap();
        page.go_to(&page.url_of(&host));
        let steps = page.eval("history.length");
        page.driver.post("frame", json!({ "id": 0 }));
        page.click_on("b");
        page.settle_on("/net/b");
        page.click_on("net");
        page.wait_until("the order", || (page.texts("main .name[role=cell]") == ["b", "a"]).then_some(()));
        page.state();
        assert_eq!(page.eval("history.length"), steps);
    });
}
