//! What people write: Python declarations, links, slices, filters, searches, and a host's folder listings.
#![no_main]

use std::sync::{LazyLock, Mutex};

use futures::FutureExt;
use futures::executor::block_on;
use futures::future::ready;
use ndpeek::analysis::table::{Query, Table};
use ndpeek::analysis::{browse, expr};
use ndpeek::container::{Folder, Member, web};
use ndpeek::format::{Input, Readers};
use ndpeek::model::{Array, ByteOrder, DType, FieldPath, Node, Slice};
use ndpeek::schema::{self, ClassChoice};
use ndpeek::{Result, link, source};
use ndpeek_fuzz::{Bundle, look_through};

const ROWS: &str = "{\"a\": 1}\n{\"a\": \"é\"}\n{\"a\": NaN}\n{\"a\": [true]}\n{\"a\": 1e400}\n{}\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bundle = Bundle::parse(bytes);
    let mut take = |name| bundle.0.remove(name).map(|text| String::from_utf8_lossy(&text).into_owned());
    let _ = match (take("link"), take("listing"), take("declaration")) {
        (Some(hash), ..) => block_on(follow(&hash)),
        (_, Some(page), _) => block_on(list(page)),
        (.., Some(python)) => block_on(declare(&python, bundle)),
        _ => Ok(()),
    };
});

/// Each value of the link is read as every kind of text that a link holds. No URL in it is fetched.
async fn follow(hash: &str) -> Result<()> {
    let pairs = link::parse(hash);
    assert_eq!(link::parse(&link::format(&pairs)), pairs);
    let rows = Member::new("rows.jsonl", source::memory(ROWS));
    let table = Table::new(Readers::default().open(Input::File(rows)).await?.rows().await?.expect("it is a table"));
    let array = Array::from_bytes(DType::Bool, ByteOrder::Little, vec![2, 3, 4], vec![1; 24])?;
    for (_, text) in pairs.into_iter().take(8) {
        let _ = web::data_address(&text).map(|address| address.join(&address.name()));
        browse::SearchQuery::new(&text).all();
        if let Ok(path) = text.parse::<FieldPath>() {
            assert_eq!(path.to_string().parse(), Ok(path));
        }
        if let Ok(part) = text.parse::<Slice>().and_then(|slice| array.slice(&slice)) {
            assert_eq!(part.values(&part.whole()).await?.len() as u64, part.cell_count());
        }
        let _ = expr::parse(&text).map(|parsed| parsed.expr.to_string());
        table.count(&Query { filters: vec![("a".to_owned(), text.clone())], find: text, sort: None }).await?;
    }
    Ok(())
}

/// Lists a folder on a loopback host that answers every request with `page`.
async fn list(page: String) -> Result<()> {
    static PAGE: Mutex<String> = Mutex::new(String::new());
    static URL: LazyLock<String> = LazyLock::new(|| {
        let server = tiny_http::Server::http("127.0.0.1:0").expect("a port is free");
        let url = format!("http://{}/bucket/run/", server.server_addr());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let page = PAGE.lock().expect("nothing panics with it").clone();
                let kind = if page.starts_with("<?xml") { "Content-Type: text/xml" } else { "Content-Type: text/html" };
                let header: tiny_http::Header = kind.parse().expect("it is a header");
                let _ = request.respond(tiny_http::Response::from_string(page).with_header(header));
            }
        });
        url
    });
    *PAGE.lock().expect("nothing panics with it") = page;
    let Input::Folder(folder) = Input::from_url(&URL).await? else { return Ok(()) };
    folder.list().await.map(drop)
}

async fn declare(python: &str, data: Bundle) -> Result<()> {
    let root: Node = match data.0.get("data.json") {
        Some(json) => {
            Readers::default().open(Input::File(Member::new("data.json", source::memory(json.clone())))).await?
        }
        None => Readers::default().open(Input::Folder(Folder::new(data))).await?,
    };
    schema::dataclass_for(&root).await?;
    let declaration = schema::declare(python, &ClassChoice::Likeliest, &root).await?;
    schema::check(&declaration, &root, &|_| ready(Ok(())).boxed_local()).await?;
    look_through(schema::overlay(declaration.into(), root).await?).await;
    Ok(())
}
