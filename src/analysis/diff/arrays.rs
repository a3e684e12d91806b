//! One pass over two arrays of one shape, in step, whatever their layouts.

use std::ops::Range;

use futures::future::try_join;
use futures::stream::{self, StreamExt};

use super::{Gaps, Tolerance};
use crate::model::{Array, Block, BlockData, Cells, Region, Tiling};
use crate::{Result, task};

/// `share` picks from the number of tiles those to compare. It verifies no checksum.
pub async fn compare_cells(
    arrays: [&Array; 2],
    tolerance: Tolerance,
    share: impl FnOnce(u64) -> Range<u64>,
) -> Result<Gaps> {
    // The side that is dearer to read out of order sets the order.
    let is_strict = |array: &Array| (array.profile().chunks.is_none(), array.profile().access.sequential);
    let best = usize::from(is_strict(arrays[1]) > is_strict(arrays[0]));
    let order = arrays[best].order();
    let sides = arrays.map(|array| array.transposed(order));
    let on_grids = sides.iter().all(|side| side.profile().chunks.is_some());
    // Sparse chunks cost what their entries cost, however they are cut.
    let is_sparse = on_grids && sides.iter().any(|side| side.profile().is_sparse);
    let tiling = if is_sparse { sides[best].tiling() } else { Array::joint_tiling(&sides) };
    let tiles = share(tiling.count());

    let regions = tiles.clone().flat_map(|tile| {
        let region = tiling.tile(tile);
        let parts = if is_sparse { sides[1 - best].chunks_of(region) } else { Tiling::flat(region, u64::MAX) };
        parts.into_tiles().map(move |part| (tile, part))
    });
    let at_once =
        if sides.iter().any(|side| side.profile().access.sequential) || !Array::are_aligned(&sides) { 1 } else { 3 };
    let mut reads = stream::iter(regions)
        .map(async |(tile, region)| (tile, read(&sides, on_grids, region).await))
        .buffered(at_once);
    let mut gaps = Gaps::default();
    while let Some((tile, read)) = reads.next().await {
        let (region, blocks) = read?;
        let index_of = |position: u64| Block::index_in(&region, order, position);
        add(&mut gaps, &sides, region.cell_count(), &blocks, tolerance, &index_of);
        task::report("Comparing", tile + 1 - tiles.start, tiles.end - tiles.start);
        task::pace().await;
    }
    Ok(gaps)
}

/// Both sparse, or both dense.
async fn read([a, b]: &[Array; 2], on_grids: bool, region: Region) -> Result<(Region, [BlockData; 2])> {
    let blocks = match on_grids {
        false => <[Cells; 2]>::from(try_join(a.read(&region), b.read(&region)).await?).map(BlockData::Dense),
        true => match try_join(a.read_block_data(&region), b.read_block_data(&region)).await? {
            (BlockData::Sparse { .. }, dense @ BlockData::Dense(_)) => {
                [BlockData::Dense(a.read(&region).await?), dense]
            }
            (dense @ BlockData::Dense(_), BlockData::Sparse { .. }) => {
                [dense, BlockData::Dense(b.read(&region).await?)]
            }
            alike => alike.into(),
        },
    };
    Ok((region, blocks))
}

fn add(
    gaps: &mut Gaps,
    sides: &[Array; 2],
    count: u64,
    blocks: &[BlockData; 2],
    tolerance: Tolerance,
    index_of: &dyn Fn(u64) -> Vec<u64>,
) {
    let dtypes = sides.each_ref().map(Array::dtype);
    let add_dense = |gaps: &mut Gaps, cells: [&Cells; 2], count: usize, index_of: &dyn Fn(usize) -> Vec<u64>| {
        if cells.iter().all(|cells| !cells.bytes().is_empty()) {
            return gaps.add_cells(dtypes, cells.map(Cells::bytes), tolerance, index_of);
        }
        for at in 0..count {
            let [a, b] = [0, 1].map(|side| cells[side].value(dtypes[side], at));
            gaps.add_values([&a, &b], 1, tolerance, || index_of(at));
        }
    };
    match blocks {
        [BlockData::Dense(a), BlockData::Dense(b)] => {
            add_dense(gaps, [a, b], count as usize, &|at| index_of(at as u64))
        }
        [BlockData::Sparse { fill: a, positions: in_a, .. }, BlockData::Sparse { fill: b, positions: in_b, .. }] => {
            let mut either = [&in_a[..], in_b].concat();
            either.sort();
            either.dedup();
            let cells = [0, 1].map(|side| blocks[side].cells_at(dtypes[side], &either));
            add_dense(gaps, cells.each_ref(), either.len(), &|at| index_of(either[at]));
            let first_gap = (0..).zip(&either).take_while(|(expected, position)| expected == *position).count();
            if let rest @ 1.. = count - either.len() as u64 {
                let fills = [&a.value(dtypes[0], 0), &b.value(dtypes[1], 0)];
                gaps.add_values(fills, rest, tolerance, || index_of(first_gap as u64));
            }
        }
        _ => unreachable!("`read` gives two of a kind"),
    }
}
