//! The first expression of a script: a `Path`, or something that downloads files and then acts as one.

use crate::container::web::Urls;
use crate::model::{Node, PythonStep, python_string};

const IMPORT_PATH: &str = "from pathlib import Path";
const WEB_PATH: [&str; 8] = [
    IMPORT_PATH,
    "from pathlib import PurePosixPath",
    "from urllib.error import HTTPError",
    "from urllib.parse import quote, urlsplit",
    "from urllib.request import urlopen",
    "import gzip",
    "import tempfile",
    include_str!("web_path.py.txt").trim_ascii_end(),
];

pub enum Origin {
    Path(String),
    Web {
        urls: Urls,
        /// Unless the root is the folder itself.
        file_name: Option<String>,
    },
}

impl Origin {
    /// The step from nothing to the root's file or folder.
    pub fn step(&self, root: &Node) -> PythonStep {
        let (urls, file_name) = match self {
            Self::Path(path) => return PythonStep::new(&[IMPORT_PATH], &format!("Path({})", python_string(path)), ""),
            Self::Web { urls, file_name } => (urls, file_name),
        };
        if let Some(url) = urls.file.as_ref().filter(|_| !PythonStep::any_reads_neighbours(&root.python)) {
            let download = format!("Path(urlretrieve({})[0])", python_string(url));
            return PythonStep::new(&[IMPORT_PATH, "from urllib.request import urlretrieve"], &download, "");
        }
        let end = if urls.end.is_empty() { String::new() } else { format!(", {}", python_string(&urls.end)) };
        let absent = if urls.denies_missing { ", absent=(403, 404, 410)" } else { "" };
        let folder = format!("WebPath({}{end}{absent})", python_string(&urls.start));
        let member = file_name.as_deref().map(PythonStep::member).unwrap_or_default();
        PythonStep::new(&WEB_PATH, &(member.before + &folder), &member.after)
    }
}

/// Has a `WebPath` download the files that a library is about to open by itself.
pub fn downloading(neighbours: &[String]) -> PythonStep {
    let names: Vec<String> = neighbours.iter().map(|name| python_string(name)).collect();
    PythonStep::new(&[], "", &format!(".with_neighbours([{}])", names.join(", ")))
}
