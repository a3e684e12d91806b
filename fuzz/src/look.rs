//! What a user does with an open file. Any of it may be refused.

use ndpeek::analysis::table::{Query, Sort, Table};
use ndpeek::model::{Array, Content, FieldPath, Node, Region, Walk};
use ndpeek::{Result, analysis};

const MAX_NODES: usize = 200;
/// A few bytes can rightly describe a vast array, and a pass over that is no hang.
const MAX_SCANNED_BYTES: u64 = 64 << 10;

pub async fn look_through(root: Node) {
    let mut walk = Walk::new(FieldPath::default(), root);
    for _ in 0..MAX_NODES {
        let Some(visit) = walk.next().await else { break };
        walk.enter(&visit);
        let Ok(node) = visit.node else { continue };
        node.outline().summary();
        node.hint_at(0);
        if let Content::Value(value) = &node.content {
            value.to_json();
        }
        if let Ok(Some(array)) = node.as_array().await {
            let _ = look_at_array(&array).await;
        }
        if let Ok(Some(rows)) = node.rows().await
            && rows.estimated_count() < MAX_SCANNED_BYTES
        {
            let _ = look_at_table(&Table::new(rows)).await;
        }
    }
}

async fn look_at_array(array: &Array) -> Result<()> {
    // At most eight cells, however many axes there are.
    let ends = array.shape().iter().rev().enumerate();
    let corner = ends.map(|(axis, length)| length.saturating_sub(1 + u64::from(axis < 3))..*length).rev().collect();
    for value in array.values(&Region(corner)).await? {
        value.to_json();
    }
    if array.bytes().max(array.cell_count()) < MAX_SCANNED_BYTES {
        array.read(&array.whole()).await?;
        analysis::statistics(array).await?;
    }
    Ok(())
}

async fn look_at_table(table: &Table) -> Result<()> {
    let columns = table.preview().await?.columns;
    let sort = columns.first().map(|column| Sort { column: column.clone(), descending: false });
    table.page(&Query { sort, ..Query::default() }, 0..4, &columns).await.map(drop)
}
