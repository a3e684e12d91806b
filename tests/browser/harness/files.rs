//! The ways in which a user gives the page files, and gets files from it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Browser, FILE_INPUT, Page, decoded};

impl Page {
    /// Gives files to the file picker, or in Chromium one folder to the folder picker.
    pub fn pick(&self, files: &[&Path]) {
        self.give(if files[0].is_dir() { "input[webkitdirectory]" } else { FILE_INPUT }, files);
    }

    /// Drops files on the element.
    pub fn drop_files(&self, selector: &str, files: &[&Path]) {
        self.eval("document.body.append(Object.assign(document.createElement('input'), {type: 'file', multiple: true, id: 'held'}))");
        self.give("#held", files);
        let script = "const held = document.getElementById('held'), dataTransfer = new DataTransfer();
            for (const file of held.files) dataTransfer.items.add(file);
            held.remove();
            for (const type of ['dragenter', 'dragover', 'drop'])
                element.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));";
        self.run_on(|| self.element(selector), script);
    }

    /// Gives files to a file input.
    fn give(&self, selector: &str, files: &[&Path]) {
        let names: Vec<String> = files.iter().map(|file| file.canonicalize().unwrap().display().to_string()).collect();
        self.on(&self.element(selector), "value", json!({ "text": names.join("\n") }));
    }

    /// Waits for the browser to finish saving a file whose name ends so.
    #[track_caller]
    pub fn download(&self, ending: &str) -> PathBuf {
        let folder = self.root.path().join("downloads");
        // Firefox first makes an empty file of that name.
        let is_it = |file: &PathBuf| {
            file.to_string_lossy().ends_with(ending) && file.metadata().is_ok_and(|file| file.len() > 0)
        };
        let saved = || fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.path()).find(is_it);
        if self.driver.browser == Browser::WebKit && saved().is_none() {
            let name =
                self.wait_for(&format!("Object.keys(caughtDownloads).find(name => name.endsWith({}))", json!(ending)));
            let caught = format!("caughtDownloads[{name}]");
            let bytes = self.eval(&format!("{caught}.bytes().then(bytes => (delete {caught}, bytes.toBase64()))"));
            fs::write(folder.join(name.as_str().unwrap()), decoded(&bytes)).unwrap();
        }
        self.wait_until(&format!("the download of {ending}"), saved)
    }

    /// WebKitGTK's browser asks where to save each file, in a dialog that WebDriver cannot reach.
    pub(super) fn catch_downloads(&self) {
        let script = "if (window.caughtDownloads) return;
            window.caughtDownloads = {};
            const blobs = new Map(), createObjectURL = URL.createObjectURL;
            URL.createObjectURL = blob => {
                const url = createObjectURL(blob);
                blobs.set(url, blob);
                return url;
            };
            HTMLAnchorElement.prototype.click = function () { caughtDownloads[this.download] = blobs.get(this.href) };";
        if self.driver.browser == Browser::WebKit {
            self.driver.run(script, json!([]));
        }
    }

    /// Only Chromium can be made to drag a real folder.
    pub fn drop_folder(&self, folder: &Path) {
        let data = json!({ "items": [], "files": [folder], "dragOperationsMask": 1 });
        for step in ["dragEnter", "dragOver", "drop"] {
            self.driver.devtools("Input.dispatchDragEvent", json!({ "type": step, "x": 600, "y": 400, "data": data }));
        }
    }
}
